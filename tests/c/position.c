#include "support.h"

enum { A1 = 0, A2 = 8, C3 = 18, B6 = 41 };

TEST(text_is_read_and_printed) {
    PlytreePosition position = parse(russian, "b: Bb6 :Wc3, ka1."), same = position;
    char text[16] = "untouched";
    size_t length = 0;
    OK(plytree_position_print(russian, position, NULL, 0, &length));
    assert_int_equal(length, 13);
    FAILS(PLYTREE_SHORT_BUFFER, "14", plytree_position_print(russian, position, text, 13, NULL));
    assert_string_equal(text, "untouched");
    OK(plytree_position_print(russian, position, text, 14, NULL));
    assert_string_equal(text, "B:WKa1,c3:Bb6");
    FAILS(PLYTREE_BAD_INPUT, "light square", plytree_position_parse(russian, "W:Wa2", &position));
    ASSERT_SAME(position, same);
}

TEST(squares_go_both_ways) {
    PlytreeBoard board = {.columns = 8, .rows = 8, .to_move = PLYTREE_BLACK}, back;
    PlytreePosition position;
    board.squares[A1] = 2, board.squares[C3] = 1, board.squares[B6] = -1;
    OK(plytree_position_from_board(russian, &board, &position));
    assert_string_equal(position_text(russian, position), "B:WKa1,c3:Bb6");
    OK(plytree_position_to_board(russian, position, &back));
    assert_memory_equal(&board, &back, sizeof board);
}

TEST(a_bad_board_is_refused) {
    const struct {
        PlytreeBoard board;
        const char *words;
    } cases[] = {
        {{8, 8, PLYTREE_WHITE, {[A2] = 1}, 0, {0}}, "a2 is on a light square"},
        {{8, 8, PLYTREE_WHITE, {[A1] = 3}, 0, {0}}, "neither a man nor a king"},
        {{8, 8, PLYTREE_WHITE, {[A1] = -128}, 0, {0}}, "is no piece"},
        {{8, 8, 0, {0}, 0, {0}}, "a side is"},
        {{8, 8, PLYTREE_WHITE, {0}, 200, {0}}, "200 extra bytes"},
        {{10, 10, PLYTREE_WHITE, {0}, 0, {0}}, "10x10"},
        {{-1, 8, PLYTREE_WHITE, {0}, 0, {0}}, "-1x8"},
        {{100, 100, PLYTREE_WHITE, {0}, 0, {0}}, "at most 128"},
    };
    PlytreePosition position;
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(PLYTREE_BAD_INPUT, cases[i].words,
              plytree_position_from_board(russian, &cases[i].board, &position));
}

TEST(bitboards_go_both_ways) {
    PlytreeBitboards bits, big = {UINT64_C(1) << 49 | 1 << 10, 1, 1, PLYTREE_BLACK};
    PlytreePosition position;
    PlytreeGame *game;
    OK(plytree_position_to_bitboards(russian, start, &bits));
    assert_true(bits.white == 0xfff00000 && bits.black == 0xfff && bits.kings == 0);
    OK(plytree_position_from_bitboards(russian, bits, &position));
    ASSERT_SAME(position, start);

    OK(plytree_game_open("international", &game));
    OK(plytree_position_from_bitboards(game, big, &position));
    assert_string_equal(position_text(game, position), "B:W11,50:BK1");
    OK(plytree_position_to_bitboards(game, position, &bits));
    assert_true(bits.white == big.white && bits.kings == 1 && bits.to_move == PLYTREE_BLACK);
    plytree_game_free(game);

    FAILS(PLYTREE_BAD_INPUT, "50 is off", plytree_position_from_bitboards(russian, big, &position));
    big.white = 1;
    FAILS(PLYTREE_BAD_INPUT, "both", plytree_position_from_bitboards(russian, big, &position));
    big.white = big.black = 0;
    FAILS(PLYTREE_BAD_INPUT, "neither", plytree_position_from_bitboards(russian, big, &position));
}

TEST(turn_outcome_and_score_are_told) {
    PlytreeSide side;
    PlytreeOutcome outcome;
    int32_t score;
    OK(plytree_position_to_move(russian, parse(russian, "B:Wa1"), &side));
    assert_int_equal(side, PLYTREE_BLACK);
    OK(plytree_position_outcome(russian, parse(russian, "B:Wa1"), &outcome));
    assert_int_equal(outcome, PLYTREE_LOSS);
    OK(plytree_position_outcome(russian, start, &outcome));
    assert_int_equal(outcome, PLYTREE_UNDECIDED);
    OK(plytree_position_evaluate(russian, parse(russian, "B:Wa1,c1:Bh8"), &score));
    assert_int_equal(score, -100);
}

TEST(a_position_of_another_game_is_refused) {
    PlytreeGame *pool;
    PlytreeSide side;
    OK(plytree_game_open("pool", &pool));
    FAILS(PLYTREE_BAD_INPUT, "not one of pool", plytree_position_to_move(pool, start, &side));
    FAILS(PLYTREE_BAD_INPUT, "not one", plytree_position_to_move(pool, (PlytreePosition){0}, &side));
    plytree_game_free(pool);
}

TEST(null_pointers_are_refused) {
    PlytreePosition position;
    PlytreeBoard board;
    PlytreeBitboards bits = {0, 0, 0, PLYTREE_WHITE};
    int number;
    OK(plytree_position_to_board(russian, start, &board));
    IS_NULL("game", plytree_position_start(NULL, &position));
    IS_NULL("position", plytree_position_start(russian, NULL));
    IS_NULL("game", plytree_position_parse(NULL, "W:Wa1", &position));
    IS_NULL("text", plytree_position_parse(russian, NULL, &position));
    IS_NULL("position", plytree_position_parse(russian, "W:Wa1", NULL));
    IS_NULL("game", plytree_position_print(NULL, start, NULL, 0, NULL));
    IS_NULL("text", plytree_position_print(russian, start, NULL, 9, NULL));
    IS_NULL("game", plytree_position_to_board(NULL, start, &board));
    IS_NULL("board", plytree_position_to_board(russian, start, NULL));
    IS_NULL("game", plytree_position_from_board(NULL, &board, &position));
    IS_NULL("board", plytree_position_from_board(russian, NULL, &position));
    IS_NULL("position", plytree_position_from_board(russian, &board, NULL));
    IS_NULL("game", plytree_position_to_bitboards(NULL, start, &bits));
    IS_NULL("bitboards", plytree_position_to_bitboards(russian, start, NULL));
    IS_NULL("game", plytree_position_from_bitboards(NULL, bits, &position));
    IS_NULL("position", plytree_position_from_bitboards(russian, bits, NULL));
    IS_NULL("game", plytree_position_to_move(NULL, start, &number));
    IS_NULL("side", plytree_position_to_move(russian, start, NULL));
    IS_NULL("game", plytree_position_outcome(NULL, start, &number));
    IS_NULL("outcome", plytree_position_outcome(russian, start, NULL));
    IS_NULL("game", plytree_position_evaluate(NULL, start, &number));
    IS_NULL("score", plytree_position_evaluate(russian, start, NULL));
}

TEST(squares_and_sides_are_as_the_header_says) {
    // A first move, where it lands, and what stands there then.
    struct {
        const char *game, *move;
        int square, piece;
    } cases[] = {
        {"russian", "c3-d4", 27, 1},  {"english", "9-13", 32, -1}, {"international", "31-26", 40, 1},
        {"chess", "g1f3", 21, 2},     {"othello", "d3", 43, -1},   {"go", "j1", 8, -1},
        {"connect4", "4", 3, 1},      {"tictactoe", "b2", 4, 1},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        PlytreeGame *game;
        PlytreePosition position;
        PlytreeMove played;
        PlytreeBoard board;
        OK(plytree_game_open(cases[i].game, &game));
        OK(plytree_position_start(game, &position));
        OK(plytree_play(game, position, cases[i].move, &played));
        OK(plytree_position_to_board(game, played.after, &board));
        assert_int_equal(played.route.path[played.route.path_length - 1], cases[i].square);
        assert_int_equal(board.squares[cases[i].square], cases[i].piece);
        assert_int_equal(board.to_move, cases[i].piece > 0 ? PLYTREE_BLACK : PLYTREE_WHITE);
        plytree_game_free(game);
    }
}

int test_position(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_and_printed),
        cmocka_unit_test(squares_go_both_ways),
        cmocka_unit_test(a_bad_board_is_refused),
        cmocka_unit_test(bitboards_go_both_ways),
        cmocka_unit_test(turn_outcome_and_score_are_told),
        cmocka_unit_test(a_position_of_another_game_is_refused),
        cmocka_unit_test(null_pointers_are_refused),
        cmocka_unit_test(squares_and_sides_are_as_the_header_says),
    };
    return cmocka_run_group_tests_name("position", tests, NULL, NULL);
}
