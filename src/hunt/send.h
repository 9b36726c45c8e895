/* The half of the client that says things, once client.c has decided when. Each frame gets its live
 * ids and numbers, and is shown to the referee before it goes out. */
#pragma once

#include "hunt/client.h"

/* The plan's send with that index. False if the rules object; see referee_offer for `is_strict`. */
bool send_recorded(Client *client, size_t index, bool is_strict);

/* It will not be sent in this round, and so neither will what depends on it. */
void send_skip(Client *client, size_t send);

/* Each takes the move with that index off the client's list. */
void send_move(Client *client, size_t index, bool is_last_chance);
void send_give_up(Client *client, size_t index);

/* Puts a repeat of the frame on that list, if the seed says so. `movable` may be NULL. */
void send_plan_repeat(Client *client, const Movable *movable);

/* Puts there whatever answers this message of the backend's, if it asks anything. */
void send_plan_answer(Client *client, const Message *live, Arrival arrival);
