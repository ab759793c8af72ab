//! Describes every device, and says why each absent backend is absent.

use omnimath::Backend;

fn main() {
    for backend in Backend::ALL {
        match backend.devices() {
            Ok(devices) => {
                devices.iter().for_each(|device| println!("{device}: {:#?}", device.info()))
            }
            Err(why) => println!("{why}"),
        }
    }
}
