//! Users' own kernels.

use crate::harness::*;
use omnimath::kernel::{Arg, Kernel, Source};
use omnimath::prelude::*;
use omnimath::{Error, Output, Restrictions};

device_tests!(any_array_arrives_in_row_major_order, mistakes_are_named);

/// Reverses each group's part of x through local memory, and adds it to y.
const TEXT: &str = "\u{feff}// Saved by an editor on Windows.\r
KERNEL add_reversed(i64 n, UNALIASED(const real, x), UNALIASED(real, y)) {\r
    LARGE_LOCAL_ARRAY(real, part, GROUP_SIZE);\r
    BIND(x); BIND(y);\r
    part[local_id()] = global_id() < n ? x[global_id()] : 0;\r
    group_barrier();\r
    if (global_id() < n) y[global_id()] += FACTOR * part[GROUP_SIZE - 1 - local_id()];\r
}";

/// No power of two.
const GROUP_SIZE: usize = 21;

fn source() -> Source {
    let source = Source::new("reverse.c", TEXT).group_size(GROUP_SIZE).define("FACTOR", -2);
    source.large_local_bytes(GROUP_SIZE * size_of::<f32>())
}

fn launch(
    kernel: &Kernel,
    q: &Queue,
    n: usize,
    x: Arg,
    y: impl Output<f32>,
) -> omnimath::Result<()> {
    // SAFETY: these are the parameters, and every caller's arrays have `n` elements.
    unsafe { kernel.launch(q, n, [Arg::value(n as i64), x, Arg::update(y)]) }
}

fn any_array_arrives_in_row_major_order(q: &Queue) {
    let kernel = match source().build(q, "add_reversed") {
        Err(Error::UnsupportedDevice { .. }) if !runs_kernels(q) => return,
        built => built.unwrap(),
    };
    let x = Array2::from_shape_fn((5, GROUP_SIZE), |(i, j)| (100 * i + j) as f32);
    let expected = Array2::from_shape_fn(x.dim(), |(i, j)| 1.0 - 2.0 * x[[i, GROUP_SIZE - 1 - j]]);
    for placing in [
        Placing::ROWS,
        Placing::COLUMNS.scattered(),
        Placing::COLUMNS.at(Home::Host),
        Placing::ROWS.at(Home::Buffer),
    ] {
        let (x, mut y) = (
            Guarded::new(q, &x, placing, f32::NAN),
            Guarded::new(q, &x.mapv(|_| 1.0), placing, -77.0),
        );
        let other = Queue::new(q.device()).unwrap();
        launch(&kernel, &other, expected.len(), Arg::read(x.view()), y.view_mut()).unwrap();
        launch(&kernel, &other, 0, Arg::read(x.view()), y.view_mut()).unwrap();
        assert_eq!(y.contents(), expected, "{placing:?}");
    }

    let elsewhere = Queue::new(&q.device().restricted(Restrictions::default()).unwrap()).unwrap();
    let (foreign, names) =
        (Usm::<f32, 1>::zeros(&elsewhere, [1]).unwrap(), |argument| ("Kernel::launch", argument));
    assert_refused(
        launch(&kernel, &elsewhere, 1, Arg::read([0f32]), &mut [0.0]),
        names("queue"),
        "was built for",
    );
    assert_refused(
        launch(&kernel, q, 1, Arg::read(&foreign), &mut [0.0]),
        names("arguments"),
        "in item 1",
    );
    // SAFETY: it is refused.
    let crowded = unsafe { kernel.launch(q, 1, (0..60).map(Arg::value)) };
    assert_refused(crowded, names("arguments"), "60 parameters");
}

fn mistakes_are_named(q: &Queue) {
    if !runs_kernels(q) {
        return assert!(matches!(
            source().build(q, "add_reversed"),
            Err(Error::UnsupportedDevice { .. })
        ));
    }
    let broken = Source::new("a \"b\"\n#error c.c", "KERNEL broken() {\n    no_such_name = 1;\n}");
    let Err(Error::Compile { kernel, log }) = broken.build(q, "broken") else {
        panic!("it compiled")
    };
    assert!(kernel == "broken" && (log.contains("c.c:2") || log.contains("c.c(2)")), "{log}");

    let names = |argument| ("Source::build", argument);
    assert_refused(source().build(q, "absent"), names("entry"), "reverse.c has no kernel `absent`");
    assert_refused(source().build(q, "a\0b"), names("entry"), "not an identifier");
    assert_refused(
        source().define("A 1\n#error", 1).build(q, "a"),
        names("define"),
        "not an identifier",
    );
    assert_refused(source().group_size(0).build(q, "a"), names("group_size"), "zero");
    assert_refused(Source::new("", "\n\0").build(q, "a"), names("text"), "line 2");
    for greedy in [source().group_size(1 << 20), source().large_local_bytes(1 << 40)] {
        assert!(
            matches!(greedy.build(q, "a"), Err(Error::UnsupportedDevice { reason, .. }) if reason.contains("up to"))
        );
    }
}
