#include "support.h"

TEST(moves_are_listed_whole_or_not_at_all) {
    PlytreeMove moves[7], played;
    size_t count = 0;
    moves[0].place = 99;
    FAILS(PLYTREE_SHORT_BUFFER, "7 are needed", plytree_moves(russian, start, moves, 6, &count));
    assert_true(count == 0 && moves[0].place == 99);
    OK(plytree_moves(russian, start, NULL, 0, &count));
    assert_int_equal(count, 7);
    OK(plytree_moves(russian, start, moves, 7, &count));
    for (size_t i = 0; i < count; i++) {
        OK(plytree_play(russian, start, move_text(russian, &moves[i]), &played));
        assert_true(played.place == i && moves[i].place == i);
        ASSERT_SAME(played.before, start);
        ASSERT_SAME(played.after, moves[i].after);
    }
}

TEST(a_capture_has_its_path_victims_and_crown) {
    PlytreeMove played;
    OK(plytree_play(russian, parse(russian, "W:Wb6:Bc7,f6"), "b6:h4", &played));
    assert_string_equal(move_text(russian, &played), "b6:d8:h4");
    assert_string_equal(position_text(russian, played.after), "B:WKh4:B");
    const PlytreeRoute expected = {3, 2, 2, {41, 59, 31}, {45, 50}};
    assert_memory_equal(&played.route, &expected, sizeof expected);
}

TEST(a_bad_move_is_refused) {
    PlytreeMove played;
    char text[5];
    FAILS(PLYTREE_BAD_INPUT, "not legal here", plytree_play(russian, start, "a1-b2", &played));
    OK(plytree_play(russian, start, "cd4", &played));
    FAILS(PLYTREE_SHORT_BUFFER, "6", plytree_move_print(russian, &played, text, 5, NULL));
    played.place += 1;
    FAILS(PLYTREE_BAD_INPUT, "not legal", plytree_move_print(russian, &played, NULL, 0, NULL));
}

TEST(perft_counts_on_any_threads) {
    const uint32_t threads[] = {0, 3, PLYTREE_ALL_CORES};
    uint64_t leaves;
    for (size_t i = 0; i < COUNT(threads); i++) {
        OK(plytree_perft(russian, start, 5, threads[i], &leaves));
        assert_int_equal(leaves, 7482);
    }
    FAILS(PLYTREE_BAD_INPUT, "depth 100", plytree_perft(russian, start, 101, 1, &leaves));
    FAILS(PLYTREE_BAD_INPUT, "threads", plytree_perft(russian, start, 1, 5000, &leaves));
}

TEST(null_pointers_are_refused) {
    PlytreeMove played;
    size_t count;
    uint64_t leaves;
    IS_NULL("game", plytree_moves(NULL, start, NULL, 0, &count));
    IS_NULL("moves", plytree_moves(russian, start, NULL, 7, &count));
    IS_NULL("count", plytree_moves(russian, start, NULL, 0, NULL));
    IS_NULL("game", plytree_play(NULL, start, "c3-d4", &played));
    IS_NULL("text", plytree_play(russian, start, NULL, &played));
    IS_NULL("played", plytree_play(russian, start, "c3-d4", NULL));
    IS_NULL("game", plytree_move_print(NULL, NULL, NULL, 0, NULL));
    IS_NULL("played", plytree_move_print(russian, NULL, NULL, 0, NULL));
    IS_NULL("game", plytree_perft(NULL, start, 1, 1, &leaves));
    IS_NULL("leaves", plytree_perft(russian, start, 1, 1, NULL));
}

int test_moves(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_are_listed_whole_or_not_at_all),
        cmocka_unit_test(a_capture_has_its_path_victims_and_crown),
        cmocka_unit_test(a_bad_move_is_refused),
        cmocka_unit_test(perft_counts_on_any_threads),
        cmocka_unit_test(null_pointers_are_refused),
    };
    return cmocka_run_group_tests_name("moves", tests, NULL, NULL);
}
