#include "mock/library.h"

#include "base/hash.h"
#include "replay/script.h"

typedef struct {
  Library *library;
  Fixture *fixture;
  Recount recount;
  Map requests;       /* of MockEntry *, by key: the client's that are open */
  Map questions;      /* likewise: the entry to which each open request of the backend's belongs */
  Map topics;         /* likewise: the latest with each topic */
  Map early_replies;  /* of Response *, by key: those that a recorder logged ahead of the request */
  MockEntry *latest;  /* the one that the client last began, or answered a question of */
  bool has_followers; /* of the handshake */
} Cutter;

/* Ids differ from run to run, but it matters where a message has one. */
static uint64_t hash_content(const Message *message) {
  uint64_t hash =
      hash_pair(hash_pair(hash_bytes(message->label), message->is_request), message->essence);
  MESSAGE_SLOTS (slot, message)
    hash += slot->is_incidental ? 0 : slot->path;
  return hash;
}

Shelf *library_shelf(const Library *library, const Message *message) {
  return map_get(&library->shelves, HASH_KEY(hash_content(message)));
}

const IdSlot *library_identity(const Library *library, const IdSlot *slot) {
  VEC_EACH (part, &library->identity)
    if (part->path == slot->path)
      return part;
  return NULL;
}

static void note_names(Cutter *cutter, Message *message, Side side, MockEntry *namer) {
  Map *names = &cutter->fixture->names;
  for (IdSlot *slot = message->slots; slot < message->slots + message->slot_count; slot++) {
    slot->is_first_use = !map_find(names, slot->id.key);
    RecordedName *name = MAP_PUT(names, slot->id.key, RecordedName);
    if (slot->is_first_use)
      *name = (RecordedName){names->count, side == SIDE_BACKEND};
    if (namer && (side == SIDE_CLIENT || !name->namer))
      name->namer = namer;
    cutter->library->highest_id = MAX_OF(cutter->library->highest_id, id_number(slot->id));
  }
}

static bool names_id(const Message *message, Str key) {
  MESSAGE_SLOTS (slot, message)
    if (str_equal(slot->id.key, key))
      return true;
  return false;
}

static MockEntry *find_owner(const Cutter *cutter, const Message *message) {
  for (const TopicKey *topic = message->conduct.topics; topic; topic = topic->next) {
    MockEntry **cause = map_get(&cutter->topics, topic->key);
    if (cause)
      return *cause;
  }
  const RecordedName *youngest = NULL;
  Str key = {0};
  MESSAGE_SLOTS (slot, message) {
    const RecordedName *name = map_get(&cutter->fixture->names, slot->id.key);
    if (name && name->namer && !slot->is_request_id && !library_identity(cutter->library, slot) &&
        (!youngest || name->age > youngest->age)) {
      youngest = name;
      key = slot->id.key;
    }
  }
  for (MapEntry *open = cutter->requests.newest; open; open = open->older) {
    MockEntry *request = *(MockEntry **)map_block(open);
    if (!youngest || names_id(&request->trigger, key))
      return request;
  }
  return youngest ? youngest->namer : cutter->latest;
}

static void append(MockEntry *entry, Response *response) {
  response->answers_before = entry->answers;
  *(entry->last ? &entry->last->next : &entry->first) = response;
  entry->last = response;
  entry->has_reply |= response->message.is_reply;
}

/* Takes the pointer that `map` has for the message's key out of it. NULL when there is none. */
static void *take(Map *map, const Message *message) {
  MapEntry *entry = message->key_count ? map_find(map, message->keys[0].text) : NULL;
  void *pointer = entry ? *(void **)map_block(entry) : NULL;
  if (entry)
    map_remove(map, entry);
  return pointer;
}

static void add_backend_message(Cutter *cutter, const Message *message) {
  Library *library = cutter->library;
  Response *response = ARENA_NEW(&library->arena, Response);
  response->message = *message;
  response->counts = recount_measure(&cutter->recount, message->text, &library->arena);
  MockEntry *owner =
      message->is_reply ? take(&cutter->requests, message) : find_owner(cutter, message);
  note_names(cutter, &response->message, SIDE_BACKEND, message->is_reply ? owner : NULL);
  if (owner)
    append(owner, response);
  else if (!cutter->fixture->transcript.check.facts.is_causal)
    *MAP_PUT(&cutter->early_replies, message->keys[0].text, void *) = response;
  if (message->is_request)
    *MAP_PUT(&cutter->questions, message->keys[0].text, void *) = owner;
}

static void note_handshake(Cutter *cutter, MockEntry *request, bool is_first) {
  MockEntry **handshake = &cutter->fixture->handshake;
  if (is_first && request->trigger.about.size == 0)
    *handshake = request;
  else if (*handshake && str_equal((*handshake)->trigger.label, request->trigger.label))
    *handshake = NULL;
  cutter->has_followers = !is_first;
}

static void add_client_message(Cutter *cutter, const Message *message, uint64_t frame) {
  Library *library = cutter->library;
  if (message->is_reply) {
    MockEntry *asker = take(&cutter->questions, message);
    if (asker) {
      asker->answers++;
      cutter->latest = asker;
    }
    return;
  }
  MockEntry *entry = ARENA_NEW(&library->arena, MockEntry);
  *entry = (MockEntry){cutter->fixture, *message, frame};
  note_names(cutter, &entry->trigger, SIDE_CLIENT, entry);
  for (const TopicKey *topic = message->conduct.topics; topic; topic = topic->next)
    *MAP_PUT(&cutter->topics, topic->key, void *) = entry;
  Shelf *shelf = MAP_PUT(&library->shelves, HASH_KEY(hash_content(message)), Shelf);
  VEC_PUSH(&shelf->entries, entry);
  bool is_first = cutter->latest == cutter->fixture->greeting;
  cutter->latest = entry;
  if (!message->is_request)
    return;
  library->has_requests = true;
  note_handshake(cutter, entry, is_first);
  Response *early = take(&cutter->early_replies, message);
  if (early)
    append(entry, early);
  else
    *MAP_PUT(&cutter->requests, message->keys[0].text, void *) = entry;
}

/* Keeps those ids of the backend's first frame that all its frames have. Unless it spoke first,
 * or answered a second request, they may just be those of one piece of work. */
static void find_identity(Library *library, const Transcript *transcript) {
  size_t frames = 0;
  size_t replies = 0;
  bool has_greeted = false;
  Arena scratch = {0};
  VEC_EACH (item, &transcript->items) {
    if (item->kind != ITEM_FRAME || item->side != SIDE_BACKEND ||
        (frames && !library->identity.count))
      continue;
    Message message = message_read(library->describer, item->value, SIDE_BACKEND,
                                   frames ? &scratch : &library->arena);
    replies += message.is_reply;
    if (frames++ == 0) {
      has_greeted = item->frame == 1;
      library->framing = item->framing;
      MESSAGE_SLOTS (slot, &message)
        VEC_PUSH(&library->identity, *slot);
    }
    size_t kept = 0;
    VEC_EACH (part, &library->identity) {
      const IdSlot *like = message_slot_like(&message, part);
      if (like && str_equal(like->id.key, part->id.key) && !like->is_key)
        library->identity.items[kept++] = *part;
    }
    library->identity.count = kept;
    arena_reset(&scratch);
  }
  if (!has_greeted && replies < 2)
    library->identity.count = 0;
  arena_free(&scratch);
}

/* An id that the client chose is no identity, even if the backend repeats it all the time. */
static void drop_clients_ids(Library *library, const Fixture *fixture) {
  size_t kept = 0;
  VEC_EACH (part, &library->identity) {
    const RecordedName *name = map_get(&fixture->names, part->id.key);
    if (!name || name->is_backends)
      library->identity.items[kept++] = *part;
  }
  library->identity.count = kept;
}

static void cut(Library *library, Fixture *fixture) {
  fixture->greeting = ARENA_NEW(&library->arena, MockEntry);
  fixture->greeting->fixture = fixture;
  Cutter cutter = {
      library, fixture, {library->describer, SIDE_BACKEND}, .latest = fixture->greeting};
  VEC_EACH (item, &fixture->transcript.items) {
    if (item->kind != ITEM_FRAME)
      continue;
    MessageList members =
        message_read_members(library->describer, item->value, item->side, &library->arena);
    for (const Message *member = members.items; member < members.items + members.count; member++)
      if (item->side == SIDE_CLIENT)
        add_client_message(&cutter, member, item->frame);
      else
        add_backend_message(&cutter, member);
    if (item->side == SIDE_CLIENT && library->fixtures.count == 1)
      drop_clients_ids(library, fixture);
  }
  if (!cutter.has_followers)
    fixture->handshake = NULL;
  recount_free(&cutter.recount);
  map_free(&cutter.requests);
  map_free(&cutter.questions);
  map_free(&cutter.topics);
  map_free(&cutter.early_replies);
}

static bool has_frames_from(const Transcript *transcript, Side side, Failure *failure) {
  VEC_EACH (item, &transcript->items)
    if (item->kind == ITEM_FRAME && item->side == side)
      return true;
  return fail(failure, "%s has no frames of the %s's, and a mock needs both sides",
              transcript->input->name, side_name(side));
}

static const Program *program_of(const Fixture *fixture) {
  return transcript_only_connection(&fixture->transcript, &(Failure){0})->protocol->program;
}

bool library_add(Library *library, Input *input, Failure *failure) {
  Fixture *fixture = ARENA_NEW(&library->arena, Fixture);
  VEC_PUSH(&library->fixtures, fixture);
  Transcript *transcript = &fixture->transcript;
  if (!transcript_open(transcript, input, failure) || !transcript_leave_http(transcript, failure))
    return false;
  const ConnectionResult *connection = transcript_only_connection(transcript, failure);
  if (!connection || !script_knows_every_sender(transcript, failure) ||
      !has_frames_from(transcript, SIDE_CLIENT, failure) ||
      !has_frames_from(transcript, SIDE_BACKEND, failure))
    return false;
  const Fixture *first = library->fixtures.items[0];
  if (program_of(first) != program_of(fixture))
    return fail(failure, "%s is %s, but %s is %s; choose one protocol with --protocol", input->name,
                program_name(program_of(fixture)), first->transcript.input->name,
                program_name(program_of(first)));
  if (fixture == first) {
    library->describer = connection->protocol->describer;
    find_identity(library, transcript);
  }
  cut(library, fixture);
  return true;
}

void library_free(Library *library) {
  VEC_EACH (each, &library->fixtures) {
    Fixture *fixture = *each;
    transcript_close(&fixture->transcript);
    map_free(&fixture->names);
    map_free(&fixture->live_ids);
    map_free(&fixture->meanings);
  }
  for (MapEntry *entry = library->shelves.oldest; entry; entry = entry->newer)
    VEC_FREE(&((Shelf *)map_block(entry))->entries);
  map_free(&library->shelves);
  VEC_FREE(&library->fixtures);
  VEC_FREE(&library->identity);
  arena_free(&library->arena);
}
