/* The model of src/engine, and its entry point.
 *
 * A *checker* is begun, fed the items of one input in order, and ended. It does not care whether
 * they come from a file, a live peer or a list in memory. For each connection it finds out which
 * protocol is spoken (detect.h), holding the first items back meanwhile (backlog.h), and then runs
 * that protocol's *program*: the pack, with all that it uses and all that extends it.
 *
 * A *machine* (machine.h) executes one program. All connections that speak the protocol share it,
 * and each has a *run* (run.h) of its own, which holds the packs' variables and tables. A rule that
 * is broken raises a *finding*, which the run's *ledger* (ledger.h) files in the *result*
 * (result.h). Views also ask a program what it says of a single frame (describe.h, pairing.h). */
#pragma once

#include "engine/result.h"
#include "engine/tracer.h"

/* Any member may be NULL. What a call is given lasts only for that call. */
typedef struct {
  void *context;
  /* Each item in the order in which it was fed, before the rules see it. By then the result has its
   * connection's protocol, and a bare frame has the side that its pack gave it. */
  void (*on_item)(void *context, const Item *item);
  /* Each finding that is kept. It may be placed at an earlier frame. */
  void (*on_finding)(void *context, const Finding *finding);
  /* A pack's `mark gauge`: a measure, and the negotiated limit that it must stay within. */
  void (*on_gauge)(void *context, Str name, int64_t value, int64_t limit, uint64_t frame);
  Tracer *tracer; /* is shown the rules whose settings say so */
  /* Once this is true the check stops, as if the input had broken off but with no failure. */
  const bool *has_seen_enough;
} Observer;

/* Makes the inputs that are checked with it, one after another, successive connections between the
 * same two peers. It keeps the machines, and so whatever a pack stores beyond one connection. */
typedef struct CheckGroup CheckGroup;

/* If `is_together`, its connections also share the packs' `lasting` state. */
CheckGroup *check_group_new(bool is_together);
/* Free it before the catalog. */
void check_group_free(CheckGroup *group);

typedef struct {
  Catalog *catalog;
  const char *protocol; /* NULL to detect it for each connection */
  Side only_side;       /* drop findings against the other side; SIDE_NONE keeps all */
  /* Asked once for each rule. When NULL, the rules that are not `off` are enabled. */
  SettingFor setting_for;
  void *setting_context;
  CheckGroup *group; /* NULL for an input that stands alone */
  /* Someone is waiting for findings, so items are held back no longer than detection needs. */
  bool is_live;
  /* A recording with no frames, or of an unknown protocol, is no failure. */
  bool accepts_unknown;
  /* Only the items and their descriptions are wanted, so rules run only where they have to tell
   * who sent a bare frame. */
  bool skips_rules;
  /* Nobody will read the tallies' `exercised`. It must be the same for all checks of a group. */
  bool skips_coverage;
  /* Frames will be shown or copied, so the result's `stream_masks` are wanted. Needs the rules. */
  bool keeps_stream_masks;
  ReaderOptions reader; /* for check_path */
  Observer observer;
} CheckOptions;

typedef struct Checker Checker;

/* `name` is for messages. The checker reads `facts` as it goes, so they may change meanwhile, as a
 * reader's do. The arguments must last until it has ended. */
Checker *checker_begin(const char *name, const InputFacts *facts, const CheckOptions *options,
                       CheckResult *result);

/* Items may be left out, but frame numbers must rise. False when there is no use in feeding more:
 * the result will say why. */
bool checker_feed(Checker *checker, const Item *item);

/* For a live view, when the input pauses: chooses the protocol from the frames so far, unless two
 * packs fit them equally, and runs the items that were held back. */
void checker_catch_up(Checker *checker);

/* For a live view, before it shows frames: adds stream masks for text that may yet turn out to be
 * the start of a secret. */
void checker_mask_undecided(Checker *checker);

/* Runs the checks for the end of each open connection, completes the result and frees the checker.
 */
void checker_end(Checker *checker);

/* The same for an input that could not be read to its end, so nothing is said of what is left open.
 * The result takes over `failure`. */
void checker_abandon(Checker *checker, CheckStatus status, Failure failure);

/* Feeds all that `reader` gives, and ends or abandons the check. */
void checker_read(Checker *checker, Reader *reader);

/* Begins, feeds all that `reader` gives, and ends. The caller closes the reader. */
void check_reader(Reader *reader, const char *name, const CheckOptions *options,
                  CheckResult *result);

/* The same for a file. "-" is standard input. */
void check_path(const char *path, const CheckOptions *options, CheckResult *result);
