//! Prints the figures.

/// Rows of figures under a heading. The last column holds targets.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        println!("\n{title}\n");
        let mut table = Self { rows: Vec::new() };
        table.row("", columns, "");
        table
    }

    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item: Into<String>>, target: &str) {
        self.rows.push(
            [name.into()]
                .into_iter()
                .chain(cells.into_iter().map(Into::into))
                .chain([target.into()])
                .collect(),
        );
    }

    pub fn print(self) {
        let width = |column: usize| {
            self.rows
                .iter()
                .map(|row| row[column].len())
                .max()
                .unwrap_or(0)
        };
        for row in &self.rows {
            let last = row.len() - 1;
            let figures: String = (1..last)
                .map(|column| format!("  {:>1$}", row[column], width(column)))
                .collect();
            println!(
                "{}",
                format!("  {:2$}{figures}   {}", row[0], row[last], width(0)).trim_end()
            );
        }
    }
}

/// The text of a target, and whether the figures meet it.
pub fn verdict(met: bool, target: impl std::fmt::Display) -> String {
    format!("{}: {target}", if met { "met" } else { "MISSED" })
}
