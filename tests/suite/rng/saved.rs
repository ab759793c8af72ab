//! Stored states.

use super::engines::each_pseudo_random;
use super::*;
use serde::{Serialize, de::DeserializeOwned};

/// Stops within a pair on one device, and goes on, from the text alone, on another.
fn goes_on<E: Engine + Serialize + DeserializeOwned + PartialEq>(q: &Queue, mut engine: E) {
    draw(q, Bits, &mut engine, 5000);
    draw(&cpu(), Gaussian::<f64>::default(), &mut engine, 3);
    let mut restored: E = serde_json::from_str(&serde_json::to_string(&engine).unwrap()).unwrap();
    assert!(restored == engine);
    let [found, expected] = [&mut restored, &mut engine].map(|engine| {
        let normals = draw(&cpu(), Gaussian::<f64>::default(), engine, 3);
        (normals, draw(&cpu(), Uniform::new(0, u64::MAX).unwrap(), engine, 100))
    });
    assert_eq!(found, expected);
}

#[test]
fn a_saved_state_goes_on_anywhere() {
    on_each_device(|q| {
        macro_rules! check {
            ($engine:ident) => {
                let mut engine = $engine::new(3);
                engine.skip_ahead(1 << 70);
                goes_on(q, engine);
            };
        }
        each_pseudo_random!(check);
        goes_on(q, Sobol::new(3).unwrap().scrambled(1));
        goes_on(q, Niederreiter::new(3).unwrap());
    });
}

const FORMAT_1: &str = r#"{"version":1,"engine":"mcg59","state":[7,0,2602812925,70518,1],
    "reserve_seed":[1,2],"position":[[1,0]],"open_pair":0}"#;

#[test]
fn format_1_opens() {
    let mut engine: Mcg59 = serde_json::from_str(FORMAT_1).unwrap();
    assert_eq!(draw(&cpu(), Bits, &mut engine, 5), draw(&cpu(), Bits, &mut Mcg59::new(7), 6)[1..]);
}

#[test]
fn a_foreign_or_damaged_state_is_refused() {
    for (old, new, message) in [
        (":1,\"engine", ":2,\"engine", "format 2"),
        ("mcg59", "mt19937", "is of \"mt19937\""),
        ("[7,0,", "[0,0,", "none that mcg59 can have"),
        ("[7,0,", "[7,", "none that mcg59 can have"),
        ("pair\":0", "pair\":3", "none that mcg59 can have"),
    ] {
        let error = serde_json::from_str::<Mcg59>(&FORMAT_1.replace(old, new)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
