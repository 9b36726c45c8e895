// Prints the manual's picture, as a PNG.

import { EXAMPLE, launch, report, visit } from "./harness.mjs";

const browser = await launch();
const screen = { width: 1380, height: 820 };
const tab = await browser.newPage();
await visit(tab, report(EXAMPLE), () => tab.locator("#diagram").blur(), screen);
process.stdout.write(await tab.screenshot());
await browser.close();
