/* Says in words what a shape allows, for someone who has never seen the pack. */
#pragma once

#include "base/buf.h"
#include "lang/syntax.h"

/* As in "a string or null", or "an integer that is at least 0". */
void shape_add_words(Buf *out, const Type *type);

/* The values that the objects among a union's alternatives allow for that member. */
void shape_add_tag_words(Buf *out, const Type *alternatives, Str member);
