/* The HTML report: one self-contained file that shows each input as a sequence diagram.
 *
 * The C code here writes only data. The script in html/page, which is embedded at build time and
 * copied into every report, draws that data in the reader's browser.
 *
 * The unit of data is a row: one frame, one run of bytes that is not a frame, one line of stderr or
 * one event of the recorder. Rows are numbered from 0 in the order in which they were read, and
 * that number is called the row's ordinal. The rows of all of an input's connections are in one
 * list. An input goes through these steps:
 *
 *   observer   turns each item into rows while the input is being checked.
 *   spool      holds the rows in a temporary file, because we cannot choose which of them to keep
 *              until the check is over and all findings are known.
 *   anchors    finds the row of each finding, and of each location that explains one.
 *   selection  chooses the rows to keep: all of them, or in a huge input those near an anchor.
 *   rows       masks the kept rows, asks the pack for labels, pairs and streams, and writes them.
 *   html       adds the findings and the facts about the input.
 *   document   wraps it all in the page, and escapes text so that it cannot become markup.
 */
#pragma once

#include "report/report.h"

extern const ReportFormat report_html;
