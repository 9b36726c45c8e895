/* Lets a reader wait for a trace that is about to be completed.
 *
 * When a tap is killed, its recorder needs a moment to write the rest, and whoever killed the tap
 * may open the trace at once. Two advisory locks tell that moment from a recording that is still
 * going on: one lasts as long as the tap holds the file, the other as long as either process does.
 * Where the system lacks such locks, nobody waits. */
#pragma once

/* For the tap, before it shares `fd` with the recorder. Closing any other descriptor of the same
 * file afterwards would release the tap's lock. */
void recording_lock_take(int fd);

/* For a reader: waits, for at most 10 s, while the recorder alone holds the file. */
void recording_lock_wait(int fd);
