//! PoCL 3.1 miscompiles a function that returns between two barriers, so the portable kernels leave
//! early only where `EARLY_EXITS` allows it.

use std::collections::BTreeSet;
use std::path::Path;

struct Function {
    name: String,
    body: Vec<String>,
}

/// Those of the portable sources under `folder`. Each starts with `FUNCTION` or `KERNEL`, and ends at
/// a brace in the first column.
fn functions_under(folder: &Path) -> Vec<Function> {
    let mut functions = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            functions.extend(functions_under(&path));
        } else if path.extension().is_some_and(|extension| extension != "cu") {
            let text = std::fs::read_to_string(&path).unwrap();
            let mut lines = text.lines().map(|line| line.split("//").next().unwrap());
            while let Some(head) =
                lines.find(|line| line.starts_with("FUNCTION") || line.starts_with("KERNEL"))
            {
                let signature = head.split_once(' ').unwrap().1.split('(').next().unwrap();
                let name = signature.rsplit([' ', '*']).next().unwrap().to_owned();
                let body = match head.trim_end().ends_with('}') {
                    true => vec![head.split_once('{').unwrap().1.to_owned()],
                    false => {
                        lines.by_ref().take_while(|&line| line != "}").map(Into::into).collect()
                    }
                };
                functions.push(Function { name, body });
            }
        }
    }
    functions
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
}

#[test]
fn no_kernel_returns_between_barriers() {
    let functions = functions_under(Path::new("kernels/device"));
    let mut waiting = BTreeSet::from(["group_barrier"]);
    let waits = |waiting: &BTreeSet<&str>, line: &String| {
        waiting
            .iter()
            .any(|name| line.contains(&format!("{name}(")) && words(line).any(|word| word == *name))
    };
    while let Some(caller) = functions.iter().find(|function| {
        !waiting.contains(&*function.name) && function.body.iter().any(|line| waits(&waiting, line))
    }) {
        waiting.insert(&caller.name);
    }
    assert!(waiting.contains("group_sum") && waiting.contains("fourier_pass"), "{waiting:?}");

    let mut offences = Vec::new();
    for Function { name, body } in &functions {
        let first = body.iter().position(|line| waits(&waiting, line)).unwrap_or(0);
        let last = body.iter().rposition(|line| waits(&waiting, line)).unwrap_or(0);
        let returns =
            body[first..last].iter().filter(|line| words(line).any(|word| word == "return"));
        let unguarded =
            returns.filter(|line| !line.contains("EARLY_EXITS") && !waits(&waiting, line));
        offences.extend(unguarded.map(|line| format!("{name}: {line}")));
    }
    assert!(offences.is_empty(), "{offences:#?}");
}
