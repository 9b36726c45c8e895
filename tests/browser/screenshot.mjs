// Prints the manual's picture, as a PNG.

import { EXAMPLE, launch, report, visit } from "./harness.mjs";

const browser = await launch();
const screen = { viewport: { width: 1380, height: 820 } };
process.stdout.write(await visit(browser, report(EXAMPLE), (page) => page.screenshot(), screen));
await browser.close();
