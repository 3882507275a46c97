// What the C tests share.
#ifndef SUPPORT_H
#define SUPPORT_H
#define _XOPEN_SOURCE 700

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// cmocka needs those first.
#include <cmocka.h>
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define OK(call)                                                                  \
    do {                                                                          \
        if ((call) != PLYTREE_OK) fail_msg("%s: %s", #call, plytree_last_error()); \
    } while (0)

// The call fails with this status, and a message that has these words.
#define FAILS(status, words, call)                                                     \
    do {                                                                               \
        assert_int_equal(call, status);                                                \
        if (!strstr(plytree_last_error(), words)) fail_msg("%s", plytree_last_error()); \
    } while (0)

#define IS_NULL(name, call) FAILS(PLYTREE_NULL_POINTER, name " is NULL", call)
#define ASSERT_SAME(a, b) assert_memory_equal(&(a), &(b), sizeof(PlytreePosition))

// The built-in Russian draughts, and its first position.
extern PlytreeGame *russian;
extern PlytreePosition start;

// Opens `russian`, and keeps a fresh folder for trees while `run` runs.
int with_fixtures(int (*run)(void));
// A path in that folder. It is good for the next few calls.
const char *folder(const char *name);

PlytreePosition parse(const PlytreeGame *game, const char *text);
// These are good until the next call of either.
const char *position_text(const PlytreeGame *game, PlytreePosition position);
const char *move_text(const PlytreeGame *game, const PlytreeMove *played);
// Generates Russian draughts to `depth` in `folder(name)`, and opens it.
PlytreeTree *russian_tree(const char *name, uint32_t depth);
PlytreeStats stats_of(const PlytreeTree *tree);
PlytreeLevel level_of(const PlytreeTree *tree, uint32_t depth);

int test_game(void), test_position(void), test_moves(void), test_callables(void);
int test_expansion(void), test_generate(void), test_tree(void), test_export(void), test_solve(void);
int test_probe(void), test_maintain(void), test_games_file(void), test_columns(void);

#endif
