// Russian draughts as two callables. Link it into a program, or build it as a plug-in:
//
//   cc -O2 -shared -fPIC russian_rules.c $(pkg-config --cflags plytree) -o librussian.so
#include <plytree.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAN = 1, KING = 2, OFF = -1, WAYS = 4 };

// Called with each move of a piece.
typedef void (*Found)(const PlytreeRoute *move, void *context);

// The next square along a diagonal. The first two ways lead up the board.
static int next(int square, int way) {
    int column = square % 8 + (way % 2 ? 1 : -1), row = square / 8 + (way < 2 ? 1 : -1);
    return column < 0 || column > 7 || row < 0 || row > 7 ? OFF : 8 * row + column;
}

static bool is_empty(const int8_t *squares, int square) {
    return square != OFF && squares[square] == 0;
}

// A man that reaches the far row is crowned at once, even in the middle of a capture.
static int arrive(PlytreeRoute *move, int piece, int square) {
    move->path[move->path_length++] = (uint8_t)square;
    if (abs(piece) == KING || square / 8 != (piece > 0 ? 7 : 0)) return piece;
    move->promotion = KING;
    return piece * KING;
}

// The enemy that can be jumped: next to a man, or at any distance from a king, with room behind.
static int victim(const int8_t *squares, int piece, int at, int way) {
    do at = next(at, way);
    while (abs(piece) == KING && is_empty(squares, at));
    return at != OFF && squares[at] * piece < 0 && is_empty(squares, next(at, way)) ? at : OFF;
}

static bool can_capture(const PlytreeBoard *board, int from) {
    for (int way = 0; way < WAYS; way++)
        if (victim(board->squares, board->squares[from], from, way) != OFF) return true;
    return false;
}

// Jumped pieces stay until the move ends: they block, and cannot be jumped twice.
static bool is_taken(const PlytreeRoute *move, int square) {
    for (int i = 0; i < move->capture_count; i++)
        if (move->captures[i] == square) return true;
    return false;
}

// Carries a capture on to each of its ends. Returns whether it could go on at all.
static bool jump(const int8_t *squares, int piece, const PlytreeRoute *so_far, Found found,
                 void *context) {
    bool went_on = false;
    for (int way = 0; way < WAYS; way++) {
        int taken = victim(squares, piece, so_far->path[so_far->path_length - 1], way);
        if (taken == OFF || is_taken(so_far, taken)) continue;
        PlytreeRoute endings[6];
        int count = 0;
        bool must_go_on = false;
        for (int to = next(taken, way); is_empty(squares, to); to = next(to, way)) {
            PlytreeRoute *move = &endings[count++];
            *move = *so_far;
            move->captures[move->capture_count++] = (uint8_t)taken;
            must_go_on |= jump(squares, arrive(move, piece, to), move, found, context);
            if (abs(piece) == MAN) break;
        }
        // A king must land where it can capture again, if it can.
        for (int i = 0; i < count && !must_go_on; i++) found(&endings[i], context);
        went_on = true;
    }
    return went_on;
}

// A piece captures if it can. Otherwise a man steps forward, and a king any distance either way.
static void each_move(const PlytreeBoard *board, int from, Found found, void *context) {
    const int piece = board->squares[from];
    const PlytreeRoute start = {.path_length = 1, .path = {(uint8_t)from}};
    PlytreeBoard left = *board;
    left.squares[from] = 0;
    if (jump(left.squares, piece, &start, found, context)) return;
    for (int way = 0; way < WAYS; way++) {
        if (abs(piece) == MAN && (way < 2) != (piece > 0)) continue;
        for (int to = next(from, way); is_empty(left.squares, to); to = next(to, way)) {
            PlytreeRoute move = start;
            arrive(&move, piece, to);
            found(&move, context);
            if (abs(piece) == MAN) break;
        }
    }
}

static void note_end(const PlytreeRoute *move, void *ends) {
    *(uint64_t *)ends |= UINT64_C(1) << move->path[move->path_length - 1];
}

// Capturing is compulsory: while any piece can capture, no piece may step.
static int is_valid(void *user, const PlytreeBoard *board, int from, int to) {
    (void)user;
    uint64_t ends = 0;
    if (!can_capture(board, from))
        for (int other = 0; other < 64; other++)
            if (board->squares[other] * board->squares[from] > 0 && can_capture(board, other))
                return 0;
    each_move(board, from, note_end, &ends);
    return ends >> to & 1;
}

typedef struct {
    void *user;
    const PlytreeBoard *board;
    PlytreeIsValid is_valid;
    PlytreeSink *sink;
} Call;

static void add_if_valid(const PlytreeRoute *move, void *context) {
    const Call *call = context;
    if (call->is_valid(call->user, call->board, move->path[0], move->path[move->path_length - 1]))
        call->sink->add_move(call->sink, move);
}

static int moves_of(void *user, const PlytreeBoard *board, int from, PlytreeIsValid is_valid,
                    PlytreeSink *sink) {
    each_move(board, from, add_if_valid, &(Call){user, board, is_valid, sink});
    return 0;
}

#define W (PLYTREE_WHITE * MAN)
#define B (PLYTREE_BLACK * MAN)

const PlytreeRules *plytree_rules_v1(void) {
    static const PlytreeRules rules = {
        .size = sizeof rules,
        .name = "russian-in-c",
        .version = "1",
        // Rank 1 comes first.
        .start = {.columns = 8, .rows = 8, .to_move = PLYTREE_WHITE, .squares = {
            W, 0, W, 0, W, 0, W, 0,
            0, W, 0, W, 0, W, 0, W,
            W, 0, W, 0, W, 0, W, 0,
            0, 0, 0, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0, 0, 0, 0,
            0, B, 0, B, 0, B, 0, B,
            B, 0, B, 0, B, 0, B, 0,
            0, B, 0, B, 0, B, 0, B,
        }},
        .thread_safe = 1,
        .is_valid = is_valid,
        .moves_of = moves_of,
    };
    return &rules;
}
