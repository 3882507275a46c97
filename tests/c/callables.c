#include "support.h"

#include <pthread.h>

// What the callables below are told to do, and what they have seen.
typedef struct {
    int validity, returned;
    const char *message;
    PlytreeRoute route;
    pthread_t caller;
    int calls, is_elsewhere;
} Script;

static const PlytreeBoard STRIP = {.columns = 4, .rows = 1, .squares = {1, 0, 0, -1}};

static int scripted_validity(void *user, const PlytreeBoard *board, int from, int to) {
    (void)board, (void)from, (void)to;
    return ((Script *)user)->validity;
}

static int scripted_moves(void *user, const PlytreeBoard *board, int from, PlytreeIsValid is_valid,
                          PlytreeSink *sink) {
    Script *script = user;
    if (is_valid(user, board, from, 1)) sink->add_move(sink, &script->route);
    return script->message ? sink->fail_with(sink, script->message) : script->returned;
}

TEST(a_callable_that_fails_or_errs_fails_the_call) {
    struct {
        Script script;
        const char *words;
    } cases[] = {
        {{.validity = -7}, "is_valid returned -7"},
        {{.returned = 3}, "for a1: moves_of returned 3"},
        {{.message = "out of tea"}, "out of tea"},
        {{1, .route = {2, .path = {0, 4}}}, "square 4, which is off the board"},
        {{1, .route = {2, 1, .path = {0, 1}, {255}}}, "square 255, which is off the board"},
        {{1, .route = {2, .path = {3, 2}}}, "starts on d1"},
        {{1, .route = {1}}, "a path has 2 to 64 squares, not 1"},
        {{1, .route = {200}}, "not 200"},
        {{1, .route = {2, 200}}, "200 captures"},
        {{1, .route = {2, 0, 16}}, "promotes to kind 16"},
    };
    PlytreeExpansion *tree = NULL;
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(PLYTREE_RULES_FAILED, cases[i].words,
              plytree_generate_moves(&STRIP, PLYTREE_WHITE, scripted_validity, scripted_moves, 1,
                                     &cases[i].script, NULL, &tree));
    assert_null(tree);
}

static int watched_moves(void *user, const PlytreeBoard *board, int from, PlytreeIsValid is_valid,
                         PlytreeSink *sink) {
    Script *script = user;
    __atomic_add_fetch(&script->calls, 1, __ATOMIC_RELAXED);
    if (!pthread_equal(script->caller, pthread_self()))
        __atomic_store_n(&script->is_elsewhere, 1, __ATOMIC_RELAXED);
    return plytree_rules_v1()->moves_of(user, board, from, is_valid, sink);
}

TEST(callables_stay_on_the_callers_thread_unless_asked) {
    PlytreeRules rules = *plytree_rules_v1();
    Script script = {.caller = pthread_self()};
    PlytreeExpandOptions options = {.size = sizeof options};
    PlytreeExpansion *tree;
    PlytreeGame *game;
    uint64_t first, nodes;
    rules.moves_of = watched_moves, rules.user = &script;
    OK(plytree_game_define(&rules, &game));
    OK(plytree_generate(game, folder("watched"), 3, NULL));
    plytree_game_free(game);
    for (options.threads = 0; options.threads <= 2; options.threads += 2) {
        OK(plytree_generate_moves(&rules.start, PLYTREE_BLACK, rules.is_valid, watched_moves, 4,
                                  &script, &options, &tree));
        OK(plytree_expansion_level(tree, 4, &first, &nodes));
        assert_true(nodes == 1469 && script.calls > 0);
        assert_int_equal(script.is_elsewhere, options.threads > 0);
        plytree_expansion_free(tree);
    }
}

// A heap, of which the side to move takes up to `*user`. To empty it is a draw.
static int take(void *user, const PlytreeBoard *board, PlytreeSink *sink) {
    for (int taken = 1; taken <= *(int *)user && taken <= board->extra[0]; taken++) {
        PlytreeBoard next = *board;
        next.extra[0] -= taken, next.to_move = -board->to_move;
        sink->add_turn(sink, taken, &next);
    }
    return *(int *)user < 0;
}

static int outcome(void *user, const PlytreeBoard *board, PlytreeOutcome *result) {
    if (board->extra[0] == 0) *result = *(int *)user == 9 ? 99 : PLYTREE_DRAW;
    return 0;
}

static int evaluate(void *user, const PlytreeBoard *board, int32_t *score) {
    (void)user;
    *score = board->to_move * board->extra[0];
    return 0;
}

static void print_heap(void *user, const PlytreeBoard *board, char *text) {
    (void)user;
    snprintf(text, PLYTREE_MAX_TEXT, "%+d", board->to_move * board->extra[0]);
}

static int parse_heap(void *user, const char *text, PlytreeBoard *board, PlytreeSink *sink) {
    (void)user;
    if (*text != '+' && *text != '-') return sink->fail_with(sink, "it needs a sign");
    board->to_move = *text == '+' ? PLYTREE_WHITE : PLYTREE_BLACK;
    board->extra[0] = (uint8_t)atoi(text + 1);
    return 0;
}

static PlytreeRules heap(int *most) {
    return (PlytreeRules){
        .size = sizeof(PlytreeRules), .name = "heap", .user = most,
        .start = {.to_move = PLYTREE_WHITE, .extra_size = 1, .extra = {5}},
        .turns = take, .outcome = outcome, .evaluate = evaluate,
        .print_position = print_heap, .parse_position = parse_heap, .one_sided = 1,
    };
}

TEST(whole_positions_make_a_game) {
    int most = 2, number;
    PlytreeRules rules = heap(&most);
    PlytreeGame *game;
    PlytreeMove played;
    PlytreeBitboards bits;
    uint64_t leaves;
    OK(plytree_game_define(&rules, &game));
    OK(plytree_perft(game, parse(game, "+5"), 3, 0, &leaves));
    assert_int_equal(leaves, 7);
    OK(plytree_play(game, parse(game, "-5"), "2", &played));
    assert_string_equal(position_text(game, played.after), "+3");
    OK(plytree_position_evaluate(game, played.before, &number));
    assert_int_equal(number, 5);
    OK(plytree_position_outcome(game, parse(game, "-0"), &number));
    assert_int_equal(number, PLYTREE_DRAW);
    FAILS(PLYTREE_BAD_INPUT, "it needs a sign", plytree_position_parse(game, "5", &played.after));
    FAILS(PLYTREE_BAD_INPUT, "heap", plytree_position_to_bitboards(game, played.after, &bits));
    most = 9;
    FAILS(PLYTREE_RULES_FAILED, "99 is no", plytree_perft(game, played.after, 2, 0, &leaves));
    most = -1;
    FAILS(PLYTREE_RULES_FAILED, "turns returned 1", plytree_generate(game, folder("bad"), 2, NULL));
    plytree_game_free(game);
}

TEST(a_tree_refuses_rules_that_differ) {
    int most = 2;
    PlytreeRules rules = heap(&most);
    PlytreeGame *game, *newer;
    PlytreeTree *tree;
    OK(plytree_game_define(&rules, &game));
    rules.version = "2";
    OK(plytree_game_define(&rules, &newer));
    OK(plytree_generate(game, folder("heap"), 2, NULL));

    PlytreeOpenOptions options = {.size = sizeof options, .game = newer};
    FAILS(PLYTREE_BAD_INPUT, "not built in", plytree_tree_open(folder("heap"), NULL, &tree));
    FAILS(PLYTREE_BAD_INPUT, "version", plytree_tree_open(folder("heap"), &options, &tree));
    options.game = game, most = 3;
    FAILS(PLYTREE_BAD_INPUT, "not the same", plytree_tree_open(folder("heap"), &options, &tree));
    FAILS(PLYTREE_BAD_INPUT, "not the same", plytree_generate(game, folder("heap"), 3, NULL));
    most = 2;
    OK(plytree_tree_open(folder("heap"), &options, &tree));
    plytree_game_free(game);
    plytree_game_free(newer);
    assert_string_equal(plytree_game_name(plytree_tree_game(tree)), "heap");
    plytree_tree_free(tree);
}

TEST(bad_rules_are_refused) {
    PlytreeRules rules;
    PlytreeGame *game;
#define REFUSED(change, words) \
    rules = heap(NULL), change; \
    FAILS(PLYTREE_BAD_INPUT, words, plytree_game_define(&rules, &game))
    REFUSED(rules.size = 0, "sizeof");
    REFUSED(rules.name = NULL, "need a name");
    REFUSED(rules.name = "Russian", "no built-in game");
    REFUSED(rules.version = "1\n", "printable");
    REFUSED(rules.turns = NULL, "either");
    REFUSED(rules.moves_of = scripted_moves, "either");
    REFUSED(rules.parse_position = NULL, "go together");
    REFUSED(rules.start.to_move = 0, "a side is");
    IS_NULL("rules", plytree_game_define(NULL, &game));
    IS_NULL("game", plytree_game_define(&rules, NULL));
}

TEST(null_pointers_are_refused) {
    PlytreeIsValid valid = scripted_validity;
    PlytreeMovesOf moves = scripted_moves;
    PlytreeExpansion *tree;
    IS_NULL("board", plytree_generate_moves(NULL, 1, valid, moves, 1, NULL, NULL, &tree));
    IS_NULL("is_valid", plytree_generate_moves(&STRIP, 1, NULL, moves, 1, NULL, NULL, &tree));
    IS_NULL("moves_of", plytree_generate_moves(&STRIP, 1, valid, NULL, 1, NULL, NULL, &tree));
    IS_NULL("expansion", plytree_generate_moves(&STRIP, 1, valid, moves, 1, NULL, NULL, NULL));
}

int test_callables(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callable_that_fails_or_errs_fails_the_call),
        cmocka_unit_test(callables_stay_on_the_callers_thread_unless_asked),
        cmocka_unit_test(whole_positions_make_a_game),
        cmocka_unit_test(a_tree_refuses_rules_that_differ),
        cmocka_unit_test(bad_rules_are_refused),
        cmocka_unit_test(null_pointers_are_refused),
    };
    return cmocka_run_group_tests_name("callables", tests, NULL, NULL);
}
