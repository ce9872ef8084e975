//! Tables, printed a row at a time as the figures arrive.

/// Every column but the first is aligned right.
pub fn print_header(corner: &str, columns: impl IntoIterator<Item = String>) {
    let columns = Vec::from_iter(columns);
    let rule = "--:|".repeat(columns.len());
    print_row(corner, columns);
    println!("|---|{rule}");
}

pub fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}

pub fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "–".into())
}

/// Drops the decimals that are only noise.
pub fn figure(value: f64) -> String {
    match value {
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => with_commas(value.round() as usize),
    }
}

pub fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}x", figure(ratio))
}
