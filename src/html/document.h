/* The page itself: the files in html/page, joined into one, and the data that it carries. */
#pragma once

#include "base/buf.h"

/* All that goes before the data, and all that goes after it. */
void html_add_opening(Buf *out);
void html_add_closing(Buf *out);

/* Data is the text of a <template> of the given class, which browsers neither show nor run. */
void html_open_data(Buf *out, const char *name);
void html_close_data(Buf *out);

/* Appends text_add_safe's form of `text`, as HTML. JSON keeps its meaning, and gets no tab. */
void html_add_text(Buf *out, Str text);

/* The same for text that is not JSON. Its backslashes are doubled, so that the page can tell the
 * two characters in C:\new from an escaped line break. */
void html_add_plain_text(Buf *out, Str text);
