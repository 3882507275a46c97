#include "support.h"

#include <pthread.h>

TEST(a_game_opens_by_name) {
    PlytreeGame *game = NULL;
    FAILS(PLYTREE_BAD_INPUT, "unknown game", plytree_game_open("ludo", &game));
    FAILS(PLYTREE_BAD_INPUT, "not UTF-8", plytree_game_open("\xff", &game));
    IS_NULL("name", plytree_game_open(NULL, &game));
    IS_NULL("game", plytree_game_open("pool", NULL));
    assert_null(game);
    OK(plytree_game_open("International", &game));
    assert_string_equal(plytree_game_name(game), "international");
    plytree_game_free(game);
    plytree_game_free(NULL);
    assert_null(plytree_game_name(NULL));
}

TEST(a_plug_in_loads) {
    PlytreeGame *game;
    PlytreePosition position;
    PlytreeMove played;
    FAILS(PLYTREE_BAD_INPUT, "No such file", plytree_game_load("libc.so.6", &game));
    FAILS(PLYTREE_BAD_INPUT, "cannot load", plytree_game_load(".", &game));
    IS_NULL("path", plytree_game_load(NULL, &game));
    IS_NULL("game", plytree_game_load("libdomineering.so", NULL));
    OK(plytree_game_load("libdomineering.so", &game));
    OK(plytree_position_start(game, &position));
    OK(plytree_play(game, position, "b1b2", &played));
    assert_string_equal(position_text(game, played.after), "..../..../.A../.A.. b");
    plytree_game_free(game);
}

static void *read_error(void *is_empty) {
    *(int *)is_empty = *plytree_last_error() == '\0';
    return NULL;
}

TEST(each_thread_has_its_own_error) {
    pthread_t thread;
    int is_empty = 0;
    IS_NULL("name", plytree_game_open(NULL, NULL));
    assert_false(pthread_create(&thread, NULL, read_error, &is_empty) || pthread_join(thread, NULL));
    assert_true(is_empty);
}

TEST(the_version_has_three_numbers) {
    unsigned major, minor, patch;
    assert_int_equal(sscanf(plytree_version(), "%u.%u.%u", &major, &minor, &patch), 3);
}

int test_game(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_opens_by_name),
        cmocka_unit_test(a_plug_in_loads),
        cmocka_unit_test(each_thread_has_its_own_error),
        cmocka_unit_test(the_version_has_three_numbers),
    };
    return cmocka_run_group_tests_name("game", tests, NULL, NULL);
}
