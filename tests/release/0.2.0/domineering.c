// Domineering on 4x4, as a plug-in. White lays dominoes upright and Black lays them flat, and
// whoever has no room loses.
//
//   cc -O2 -shared -fPIC domineering.c $(pkg-config --cflags plytree) -o libdomineering.so
//   plytree check --rules libdomineering.so
//   plytree generate --rules libdomineering.so --depth all --out domineering
#include <plytree.h>
#include <stdio.h>

enum { SIZE = 4 };

// A move's code is its domino's first square.
static int second_square(const PlytreeBoard *board, int first) {
    return first + (board->to_move == PLYTREE_WHITE ? SIZE : 1);
}

static int turns(void *user, const PlytreeBoard *board, PlytreeSink *sink) {
    (void)user;
    for (int first = 0; first < SIZE * SIZE; first++) {
        int second = second_square(board, first);
        int fits = board->to_move == PLYTREE_WHITE ? second < SIZE * SIZE : second % SIZE != 0;
        if (!fits || board->squares[first] || board->squares[second]) continue;
        PlytreeBoard next = *board;
        next.squares[first] = next.squares[second] = (int8_t)board->to_move;
        next.to_move = -board->to_move;
        sink->add_turn(sink, (uint32_t)first, &next);
    }
    return 0;
}

static void print_move(void *user, const PlytreeBoard *board, uint32_t code, char *text) {
    (void)user;
    int first = (int)code, second = second_square(board, first);
    snprintf(text, PLYTREE_MAX_TEXT, "%c%d%c%d", 'a' + first % SIZE, 1 + first / SIZE,
             'a' + second % SIZE, 1 + second / SIZE);
}

const PlytreeRules *plytree_rules_v1(void) {
    static const PlytreeRules rules = {
        .size = sizeof rules,
        .name = "domineering",
        .version = "1",
        .start = {.columns = SIZE, .rows = SIZE, .to_move = PLYTREE_WHITE},
        .thread_safe = 1,
        .turns = turns,
        .print_move = print_move,
    };
    return &rules;
}
