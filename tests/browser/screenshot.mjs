// Prints the manual's picture, as a PNG.

import { EXAMPLE, launch, report, visit } from "./harness.mjs";

const browser = await launch();
const screen = { width: 1380, height: 820 };
const tab = await browser.newPage();
process.stdout.write(await visit(tab, report(EXAMPLE), (page) => page.screenshot(), screen));
await browser.close();
