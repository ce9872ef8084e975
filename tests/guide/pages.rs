//! The guide's code stands in its pages. Each block follows a line `<!-- quote: FILE:ANCHOR -->`,
//! and must equal what lies between that anchor's marks, or else the whole file.

use std::path::Path;
use std::{env, fs};

fn quoted(source: &str) -> String {
    let (file, anchor) =
        source.split_once(':').map_or((source, None), |(file, it)| (file, Some(it)));
    let text = fs::read_to_string(Path::new("..").join(file)).expect(source);
    let is_mark = |line: &str, mark: &str| {
        anchor.is_some_and(|anchor| {
            line.trim_end_matches(" -->").ends_with(&format!("{mark}: {anchor}"))
        })
    };
    let lines = text.lines().skip_while(|line| anchor.is_some() && !is_mark(line, "ANCHOR"));
    let lines = lines.take_while(|line| !is_mark(line, "ANCHOR_END"));
    let lines: Vec<_> =
        lines.filter(|line| !line.contains("ANCHOR") && !line.starts_with("```")).collect();
    let indents = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| line.len() - line.trim_start().len());
    let indent = indents.min().unwrap_or_else(|| panic!("there is nothing at {source}"));
    lines.iter().map(|line| format!("{}\n", line.get(indent..).unwrap_or(""))).collect()
}

/// The page with each block as its source has it now.
fn refreshed(page: &str) -> String {
    let (mut out, mut lines, mut source) = (String::new(), page.lines(), None);
    while let Some(line) = lines.next() {
        out.extend([line, "\n"]);
        if line.starts_with("```")
            && let Some(source) = source
        {
            out.extend([
                &quoted(source),
                lines.find(|line| *line == "```").expect("it is closed"),
                "\n",
            ]);
        } else {
            assert!(!matches!(line, "```rust" | "```ron"), "this code has no source:\n{out}");
        }
        source = line.strip_prefix("<!-- quote: ").and_then(|rest| rest.strip_suffix(" -->"));
    }
    out
}

#[test]
fn each_block_of_code_equals_its_source() {
    for path in fs::read_dir("../book/src").unwrap().map(|entry| entry.unwrap().path()) {
        // `.ci/outsider` builds and runs the tutorial's code from the page itself.
        if path.ends_with("tutorial.md") {
            continue;
        }
        let Ok(page) = fs::read_to_string(&path) else { continue };
        let fresh = refreshed(&page);
        if env::var_os("VIXEN_QUOTES").is_some_and(|it| it == "overwrite") {
            fs::write(&path, fresh).unwrap();
        } else {
            let advice = "run the test with VIXEN_QUOTES=overwrite";
            assert!(page.lines().eq(fresh.lines()), "{} is out of date; {advice}", path.display());
        }
    }
}
