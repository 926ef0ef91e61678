// A Markdown table on standard output.
export function printRow(cells) {
  console.log(`| ${cells.map((cell) => cell.toLocaleString('en')).join(' | ')} |`);
}

export function printHeader(columns) {
  printRow(columns);
  printRow(columns.map(() => '---'));
}
