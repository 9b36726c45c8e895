#include "base/width.h"

#include "base/mem.h"
#include "base/text.h"
#include "base/utf8.h"

/* The common combining marks and joiners, and the East Asian and emoji blocks, in order. Terminals
 * disagree about the rarer cases, so a finer table would align no better. */
static const struct {
  uint32_t first, last;
  unsigned cells;
} odd_widths[] = {
    {0x0300, 0x036F, 0},   {0x0483, 0x0489, 0},   {0x0591, 0x05BD, 0},   {0x064B, 0x065F, 0},
    {0x0E34, 0x0E3A, 0},   {0x0E47, 0x0E4E, 0},   {0x1100, 0x115F, 2},   {0x1160, 0x11FF, 0},
    {0x1AB0, 0x1AFF, 0},   {0x1DC0, 0x1DFF, 0},   {0x200B, 0x200D, 0},   {0x2060, 0x2064, 0},
    {0x20D0, 0x20FF, 0},   {0x231A, 0x231B, 2},   {0x23E9, 0x23EC, 2},   {0x23F3, 0x23F3, 2},
    {0x26A1, 0x26A1, 2},   {0x2705, 0x2705, 2},   {0x2728, 0x2728, 2},   {0x274C, 0x274C, 2},
    {0x2753, 0x2755, 2},   {0x2757, 0x2757, 2},   {0x2B50, 0x2B50, 2},   {0x2E80, 0x303E, 2},
    {0x3041, 0x3098, 2},   {0x3099, 0x309A, 0},   {0x309B, 0xA4CF, 2},   {0xAC00, 0xD7A3, 2},
    {0xF900, 0xFAFF, 2},   {0xFE00, 0xFE0F, 0},   {0xFE20, 0xFE2F, 0},   {0xFE30, 0xFE6F, 2},
    {0xFF01, 0xFF60, 2},   {0xFFE0, 0xFFE6, 2},   {0x1F300, 0x1F64F, 2}, {0x1F680, 0x1F6FF, 2},
    {0x1F7E0, 0x1F7F0, 2}, {0x1F900, 0x1F9FF, 2}, {0x1FA70, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2},
    {0xE0001, 0xE01EF, 0},
};

static unsigned character_width(uint32_t c) {
  for (size_t i = 0; i < COUNT_OF(odd_widths) && c >= odd_widths[i].first; i++) {
    if (c <= odd_widths[i].last)
      return odd_widths[i].cells;
  }
  return 1;
}

size_t text_width(Str text) {
  Buf safe = {0};
  text_add_safe(&safe, text);
  size_t width = 0;
  for (Str rest = buf_str(&safe); rest.size;) {
    uint32_t c = 0;
    rest = str_after(rest, utf8_decode(rest, &c));
    width += character_width(c);
  }
  buf_free(&safe);
  return width;
}
