/* The tap's own words, on a standard error that it shares with the backend. */
#pragma once

/* Writes "magitap: " and the message as one line. It needs no memory, and gives up on a standard
 * error that nobody reads. */
void tap_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The one warning for a trace that will not be whole. */
void tap_say_not_recording(const char *trace, const char *cause);
