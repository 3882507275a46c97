// plytree: a game-tree database. Build with `pkg-config --cflags --libs plytree`, or in CMake with
// `find_package(plytree)` and the target `plytree::plytree`.
//
// Results   A call that can fail returns a PlytreeStatus, and plytree_last_error() then says why.
//           Outputs are written only on success.
// Pointers  None may be NULL unless its comment says so. A NULL gives PLYTREE_NULL_POINTER.
//           Nothing that you pass is kept after the call, but for the callables of a game.
// Handles   Each has one free function, which accepts NULL. They may be freed in any order, but
//           not while another thread is using them.
// Arrays    `items, capacity, count`: NULL with capacity 0 asks for the count alone. Otherwise
//           too little room gives PLYTREE_SHORT_BUFFER.
// Text      UTF-8. `text, size, length` works as an array does. `size` includes the closing zero
//           and `length` does not. `length` may be NULL.
// Structs   One that begins with `size` can grow. Zero it, and set `size` to its sizeof. A field
//           that is 0 has its default, and so do all if the options are NULL.
// Threads   The library works on the calling thread, and calls your callables there, unless you
//           set `threads`. Once it has written a tree, RocksDB keeps two idle threads, so the library
//           stays loaded until the process ends. It prints nothing, and installs no signal handler.

// A plug-in's entry point must be visible, even under -fvisibility=hidden.
#pragma GCC visibility push(default)

#ifndef PLYTREE_H
#define PLYTREE_H

// cbindgen makes this file from the Rust source: run `make header`.

#include <stddef.h>
#include <stdint.h>

// Arrow's C data and stream interfaces, under the guards that its specification gives them.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

// The most squares on a board.
#define PLYTREE_MAX_SQUARES 128

// The most squares on a move's path.
#define PLYTREE_MAX_PATH 64

// The most extra bytes of a position. A board of over 52 squares leaves room for fewer: 55
// beside 64 squares, and 15 beside 128.
#define PLYTREE_MAX_EXTRA 63

// The size of the buffer that a callable prints into.
#define PLYTREE_MAX_TEXT 1024

// As `threads`: one for each core.
#define PLYTREE_ALL_CORES 4294967295

// As an id: there is no such node.
#define PLYTREE_NO_NODE 18446744073709551615ull

// From a visitor: go into this node's children.
#define PLYTREE_CONTINUE 0

// From a visitor or a progress callback: end the whole call.
#define PLYTREE_STOP 1

// From a visitor: pass over this node's children.
#define PLYTREE_SKIP 2

// As a tree's depth: until no new position is left.
#define PLYTREE_ALL_DEPTHS 4294967295

// The table with a row for each node.
#define PLYTREE_NODES 0

// The table with a row for each pair of nodes that a move joins.
#define PLYTREE_EDGES 1

// The score of a game that is won now. A win in n plies scores n less.
#define PLYTREE_WIN_SCORE 1000000000

// How a call went. A later release may add codes.
typedef enum PlytreeStatus {
    // It succeeded.
    PLYTREE_OK = 0,
    // A pointer that must not be NULL is.
    PLYTREE_NULL_POINTER = 1,
    // A text, a board or a setting is wrong, or a folder holds no tree of this game.
    PLYTREE_BAD_INPUT = 2,
    // An array or a text does not fit.
    PLYTREE_SHORT_BUFFER = 3,
    // No node has this id, or no level this depth.
    PLYTREE_OUT_OF_RANGE = 4,
    // A callable failed, or gave an impossible answer.
    PLYTREE_RULES_FAILED = 5,
    // An expansion does not fit in its memory.
    PLYTREE_OUT_OF_MEMORY = 6,
    // A job was cancelled or met a budget. The same call resumes it.
    PLYTREE_STOPPED = 7,
    // Another job is writing the tree.
    PLYTREE_BUSY = 8,
    // A file of the tree is missing or damaged.
    PLYTREE_DAMAGED = 9,
    // The system refused something, such as a read or a write.
    PLYTREE_FAILED = 10,
    // plytree has a bug, or was given a position that it did not make.
    PLYTREE_INTERNAL = 11,
} PlytreeStatus;

// Whether a tree has all that was asked for.
typedef enum PlytreeTreeStatus {
    // It reaches the depth that the last job asked for.
    PLYTREE_TREE_COMPLETE = 0,
    // No new position is left.
    PLYTREE_TREE_EXHAUSTED = 1,
    // The last job ended early, and can be resumed.
    PLYTREE_TREE_STOPPED = 2,
    // A job is writing it.
    PLYTREE_TREE_RUNNING = 3,
} PlytreeTreeStatus;

// A game's tree in memory. It never changes, so threads may share it if its callables allow that.
typedef struct PlytreeExpansion PlytreeExpansion;

// The rules of a game. It never changes, so threads may share it if its callables allow that.
typedef struct PlytreeGame PlytreeGame;

// A stored tree, open for reading. It shows the levels that were finished when it was opened or
// last refreshed. Any number of threads may use and refresh it at once, if its game's callables
// allow that.
typedef struct PlytreeTree PlytreeTree;

// One of the two players.
typedef int PlytreeSide;

// A position as plain squares. It is a value: copy it freely.
//
// Square 0 is the bottom left one of the diagram that plytree prints, and rows go upwards. Routes use
// the same numbers. A piece that is not listed is of kind 1.
//
// ```text
// game       board  square 0  an example  +1, White  -1, Black  first  kinds
// draughts   8x8    a1        c3 is 18    White      Black      +1     1 man, 2 king
//  English   8x8    29        1 is 57     White      Black      -1     the same
//  10x10     10x10  46        1 is 91     White      Black      +1     the same
// chess      8x8    a1        e2 is 12    White      Black      +1     1 to 6: P N B R Q K
// othello    8x8    a8        d3 is 43    o          x          -1
// go         9x9    a1        j1 is 8     o          x          -1
// connect4   7x6    column 1  4 is 3      x          o          +1
// tictactoe  3x3    a1        b2 is 4     x          o          +1
// ```
//
// Othello counts its rows from the top, so its a1 is square 56. Go has no column i. Chess has two extra
// bytes: the rights K, Q, k and q from the lowest bit, and the file of en passant from 1, or 0. Go has
// two: the square of a ko plus 1, or 0, and the passes in a row. Take-away and Legions have no
// squares, and +1 moves first in both: in Legions that is Blue.
typedef struct PlytreeBoard {
    // The board's width.
    int columns;
    // The board's height. A game that needs no board may have no squares.
    int rows;
    // Whose turn it is.
    PlytreeSide to_move;
    // Square `row * columns + column`. It is 0 if empty, and otherwise a side times a kind from 1
    // to 15.
    int8_t squares[PLYTREE_MAX_SQUARES];
    // How many extra bytes are in use. All positions of a game have as many.
    uint8_t extra_size;
    // Whatever else decides the moves: hands, scores, rights.
    uint8_t extra[PLYTREE_MAX_EXTRA];
} PlytreeBoard;

// Says whether the piece on `from` may end its move on `to`: 1 if so, 0 if not, and a negative
// number on failure.
typedef int (*PlytreeIsValid)(void *user, const struct PlytreeBoard *board, int from, int to);

// What a move does on a board. It is a value.
typedef struct PlytreeRoute {
    // The squares in `path`. A piece that is put on the board has one, and a pass has none.
    uint8_t path_length;
    // The squares in `captures`.
    uint8_t capture_count;
    // The kind that the piece becomes, or 0.
    uint8_t promotion;
    // Every square that the piece stands on, both ends included.
    uint8_t path[PLYTREE_MAX_PATH];
    // The squares of the pieces that it takes. A callable need not list an enemy on the last square.
    uint8_t captures[PLYTREE_MAX_SQUARES];
} PlytreeRoute;

// Takes a callable's answers, and copies them. It belongs to plytree, and is good for the one call
// and thread that it is handed to.
typedef struct PlytreeSink {
    // Adds a move of a piece.
    void (*add_move)(struct PlytreeSink *sink, const struct PlytreeRoute *route);
    // Adds a move of a whole position: a code that no other of its moves has, and the position
    // after it. Its side to move is taken as given, so a move may keep the turn.
    void (*add_turn)(struct PlytreeSink *sink, uint32_t code, const struct PlytreeBoard *next);
    // Fails the call with a message. It returns -1, for the callable to return.
    int (*fail_with)(struct PlytreeSink *sink, const char *message);
} PlytreeSink;

// Adds the legal moves of the piece on `from` to `sink`, and returns 0, or another number on
// failure. It is for this callable to ask `is_valid`, which answers 0 if it fails, and then
// fails the whole call.
typedef int (*PlytreeMovesOf)(void *user,
                              const struct PlytreeBoard *board,
                              int from,
                              PlytreeIsValid is_valid,
                              struct PlytreeSink *sink);

// How a game stands for the side to move.
typedef int PlytreeOutcome;

// Takes the images of a position, as a [`PlytreeSink`] takes its moves.
typedef struct PlytreeImageSink {
    // Adds an image.
    void (*add_image)(struct PlytreeImageSink *sink, const struct PlytreeBoard *image);
    // Fails the call with a message. It returns -1, for the callable to return.
    int (*fail_with)(struct PlytreeImageSink *sink, const char *message);
} PlytreeImageSink;

// A game of your own: either `is_valid` and `moves_of`, or `turns` and any of the fields after it.
//
// plytree copies the struct and its strings. `user` and the callables must last until every handle
// of the game is freed. A callable's answer must depend on its arguments alone, and it must not
// throw or jump out of the call. One that returns `int` returns 0, or another number on failure.
typedef struct PlytreeRules {
    // `sizeof(PlytreeRules)`.
    size_t size;
    // The name that a stored tree records: up to 64 bytes, and no built-in game's.
    const char *name;
    // The version that a stored tree records, or NULL. Change it with the moves.
    const char *version;
    // The first argument of every callable.
    void *user;
    // The first position.
    struct PlytreeBoard start;
    // Not 0 if the `plytree` program may call from all cores without being asked to.
    int thread_safe;
    // With `moves_of`, rules about single pieces. The sides alternate, and one with no move has lost.
    PlytreeIsValid is_valid;
    // See `is_valid`.
    PlytreeMovesOf moves_of;
    // Adds every legal move of a position to `sink`.
    int (*turns)(void *user, const struct PlytreeBoard *board, struct PlytreeSink *sink);
    // Sets the outcome if the game is over. By default a side with no move has lost.
    int (*outcome)(void *user, const struct PlytreeBoard *board, PlytreeOutcome *outcome);
    // Sets how good a position looks for the side to move.
    int (*evaluate)(void *user, const struct PlytreeBoard *board, int32_t *score);
    // Prints a position into `text`, which has `PLYTREE_MAX_TEXT` bytes. It needs `parse_position`.
    void (*print_position)(void *user, const struct PlytreeBoard *board, char *text);
    // Reads a position into `board`, which holds the start. It fails on bad text.
    int (*parse_position)(void *user,
                          const char *text,
                          struct PlytreeBoard *board,
                          struct PlytreeSink *sink);
    // Prints the move of a code into `text`, as one word. By default it is the code.
    void (*print_move)(void *user, const struct PlytreeBoard *board, uint32_t code, char *text);
    // Not 0 if `turns`, `outcome` and `evaluate` are written for White alone. For Black, plytree
    // turns the board round, and exchanges the colours and the two halves of the extra bytes.
    uint64_t one_sided;
    // With either kind of rules: adds to `sink` what each symmetry other than the identity makes of a
    // position, even where two make the same. An image must have the same outcome, and the images of
    // the position's moves. `plytree_check` tests that.
    int (*images)(void *user, const struct PlytreeBoard *board, struct PlytreeImageSink *sink);
} PlytreeRules;

// A position of one game. It is a value: copy it freely, compare it with memcmp, and never free
// it. Its fields are private, and only the functions here make one.
typedef struct PlytreePosition {
    uint64_t tag;
    uint64_t key[12];
} PlytreePosition;

// A draughts position. Bit `n - 1` is square `n` of PDN: on 8x8, b8 is 1 and g1 is 32.
typedef struct PlytreeBitboards {
    // White's men and kings.
    uint64_t white;
    // Black's men and kings.
    uint64_t black;
    // The kings of both sides.
    uint64_t kings;
    // Whose turn it is.
    PlytreeSide to_move;
} PlytreeBitboards;

// A legal move. It is a value.
typedef struct PlytreeMove {
    // The position that it is played in.
    struct PlytreePosition before;
    // The position that it leads to. To play the move is to take this.
    struct PlytreePosition after;
    // Its place in what `plytree_moves` gives.
    uint32_t place;
    // Its path and captures. A move that `turns` gave has none.
    struct PlytreeRoute route;
} PlytreeMove;

// How an expansion is made.
typedef struct PlytreeExpandOptions {
    // `sizeof(PlytreeExpandOptions)`.
    size_t size;
    // The threads that call the rules, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    uint32_t threads;
    // Not 0 to have each position once, at its least depth. The default keeps every move
    // sequence, so that a level's size is the perft.
    int merge_transpositions;
    // The most bytes. The default is half of what the process may use.
    uint64_t memory;
} PlytreeExpandOptions;

// A node of an expansion or of a stored tree. It is a value.
typedef struct PlytreeNode {
    // Ids count from 0, level by level.
    uint64_t id;
    // The lowest id in the level before that leads to it, or `PLYTREE_NO_NODE` at a root.
    uint64_t parent;
    // The plies from a root.
    uint32_t depth;
    // Its position.
    struct PlytreePosition position;
} PlytreeNode;

// A move, and the node that it leads to. It is a value.
typedef struct PlytreeEdge {
    // The node, or `PLYTREE_NO_NODE` if the move leaves the tree.
    uint64_t id;
    // The move.
    struct PlytreeMove played;
} PlytreeEdge;

// Sees one node, and returns `PLYTREE_CONTINUE`, `PLYTREE_SKIP` or `PLYTREE_STOP`. `played` led to
// it, and is NULL at the root. The pointers are good for this call alone.
typedef int (*PlytreeVisitor)(void *user,
                              uint32_t depth,
                              const struct PlytreePosition *position,
                              const struct PlytreeMove *played);

// Where a job stands. A later release may add fields at its end.
typedef struct PlytreeProgress {
    // The level in hand.
    uint32_t depth;
    // What is being done to it, such as "expand" or "merge".
    const char *phase;
    // How much of the phase is done.
    uint64_t done;
    // How much there is in all.
    uint64_t total;
    // How much is done each second.
    double rate;
    // The bytes of the tree and its unfinished work.
    uint64_t disk_bytes;
} PlytreeProgress;

// Called as each phase of a job begins and about ten times a second, on one of its threads at a
// time. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to cancel. `progress` is good for that call
// alone.
typedef int (*PlytreeOnProgress)(void *user, const struct PlytreeProgress *progress);

// How a stored tree is made. The fields mean what the flags of `plytree generate` do.
typedef struct PlytreeGenerateOptions {
    // `sizeof(PlytreeGenerateOptions)`.
    size_t size;
    // The positions at level 0. The default is the game's start.
    const struct PlytreePosition *roots;
    // How many `roots` points to. The default is one.
    size_t root_count;
    // In place of `roots`: every draughts position with at most so many pieces.
    uint32_t pieces;
    // Not 0 to store a position once in each level that reaches it, and not once in the tree.
    int level_dedup;
    // The most threads, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    uint32_t threads;
    // The most positions in a level, which makes the tree a sample.
    uint64_t width;
    // Chooses the sample.
    uint64_t seed;
    // The most bytes of memory, from 64 MiB. The default is half of what the process may use.
    uint64_t memory;
    // A folder for temporary files. The default is the tree's.
    const char *scratch;
    // Stops this call after so long.
    double max_seconds;
    // Stops it before the tree and its temporary files pass so many bytes.
    uint64_t max_disk;
    // Stops it before the tree passes so many positions.
    uint64_t max_nodes;
    // Watches the job, and may cancel it.
    PlytreeOnProgress progress;
    // The first argument of `progress`.
    void *user;
    // A file of games or positions, which are all that the tree keeps.
    const char *within;
    // Its encoding, such as "windows-1251". By default that is detected.
    const char *encoding;
    // Not 0 to leave out what cannot be read of it.
    uint64_t skip_bad;
    // In place of `roots`: every legal chess position with these pieces, such as "KRvK".
    const char *material;
    // Not 0 to store one position of each class of images. Look-ups still take any.
    uint64_t symmetry;
} PlytreeGenerateOptions;

// How a stored tree is opened.
typedef struct PlytreeOpenOptions {
    // `sizeof(PlytreeOpenOptions)`.
    size_t size;
    // The tree's rules, which are refused if they differ from those that made it. The default is
    // the built-in game that the tree names.
    const struct PlytreeGame *game;
    // The bytes of pages to keep in memory. The default is 64 MiB. A solved table takes about 11
    // for each position, and a tree of draughts from the start about 2.
    size_t cache_bytes;
    // Not 0 to open a tree that lacks a file, or has one that does not open. Calls that need the
    // damaged part then fail with `PLYTREE_DAMAGED`, and lost values count as not solved.
    uint64_t allow_damage;
} PlytreeOpenOptions;

// A tree in figures.
typedef struct PlytreeStats {
    // Set it to `sizeof(PlytreeStats)` before the call.
    size_t size;
    // Whether it has all that was asked for.
    enum PlytreeTreeStatus status;
    // How many levels there are, from depth 0.
    uint32_t levels;
    // Not 0 if a position is stored once in each level that reaches it.
    int level_dedup;
    // Not 0 if positions were dropped, so that counts are not the game's and depths are bounds.
    int sampled;
    // The nodes in all levels.
    uint64_t nodes;
    // Its size on disk.
    uint64_t bytes;
    // The nodes of level 0.
    uint64_t roots;
    // If those are every position of up to so many pieces, that number, and otherwise 0.
    uint32_t pieces;
    // Not 0 if it has solved values.
    int solved;
    // Not 0 if it keeps only the positions of a file. It then counts as sampled too.
    int partial;
    // How many columns it has.
    uint32_t columns;
    // Not 0 if each node stands for a position and all its images.
    uint64_t symmetry;
} PlytreeStats;

// A level in figures.
typedef struct PlytreeLevel {
    // Set it to `sizeof(PlytreeLevel)` before the call.
    size_t size;
    // The id of its first node. The others follow.
    uint64_t first_id;
    // Its nodes.
    uint64_t nodes;
    // The edges that leave the level before, those to known positions too.
    uint64_t edges_in;
    // Its size on disk.
    uint64_t bytes;
    // How long it took to make.
    double seconds;
} PlytreeLevel;

// Which part of a tree is exported. The fields mean what the flags of `plytree export` do.
typedef struct PlytreeExportOptions {
    // `sizeof(PlytreeExportOptions)`.
    size_t size;
    // The first level.
    uint32_t first_depth;
    // How many levels. The default is all from the first on.
    uint32_t levels;
    // Points to an id, to export only what that node leads to.
    const uint64_t *root;
    // The names of columns, with commas between them. The default is all but `board` and `best_moves`.
    const char *columns;
    // The most threads, or `PLYTREE_ALL_CORES`. The default is the one that reads the stream.
    uint32_t threads;
    // The most bytes of memory, from 64 MiB. The default is half of what the process may use.
    uint64_t memory;
    // A folder for temporary files. The default is the tree's.
    const char *scratch;
    // How many nodes, spread evenly. The default is all.
    uint64_t sample;
    // Chooses that sample.
    uint64_t seed;
} PlytreeExportOptions;

// How a tree is solved. The fields mean what those of `PlytreeGenerateOptions` do.
typedef struct PlytreeSolveOptions {
    // `sizeof(PlytreeSolveOptions)`.
    size_t size;
    // The most threads.
    uint32_t threads;
    // The most bytes of memory.
    uint64_t memory;
    // A folder for temporary files.
    const char *scratch;
    // Watches the job, and may cancel it.
    PlytreeOnProgress progress;
    // The first argument of `progress`.
    void *user;
} PlytreeSolveOptions;

// The nodes of a level, by their values. The first side is the one that moves in the game's usual start.
// It is a value.
typedef struct PlytreeLevelValues {
    // Those that the first side wins.
    uint64_t first_wins;
    // Those that are drawn.
    uint64_t draws;
    // Those that the second side wins.
    uint64_t second_wins;
    // Those with no value.
    uint64_t unknown;
    // Of all these, those where the game is over.
    uint64_t finished;
    // How many positions they stand for. Only with symmetry is that more than the nodes.
    uint64_t images;
} PlytreeLevelValues;

// What a position is proved to be worth to the side to move. Endless play is a draw, and draws by
// a count of moves are ignored. It is a value.
typedef struct PlytreeValue {
    // The result with best play, or `PLYTREE_UNDECIDED` if none is proved.
    PlytreeOutcome outcome;
    // For a win or a loss, the plies to the end if the winner hurries and the loser delays.
    uint32_t distance;
    // 0 if the distance is only an upper bound.
    int exact;
} PlytreeValue;

// How a move is chosen. The fields mean what the flags of `plytree best` do.
typedef struct PlytreeSearchOptions {
    // `sizeof(PlytreeSearchOptions)`.
    size_t size;
    // Not 0 for Monte Carlo tree search, in place of alpha-beta.
    int mcts;
    // The plies of alpha-beta.
    uint32_t depth;
    // The playouts of MCTS.
    uint64_t iterations;
    // The wall time. With no limit at all, a search takes a second.
    double seconds;
    // The bytes of the table or the trees. The default is 256 MiB.
    uint64_t memory;
    // The most threads, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    uint32_t threads;
    // Alpha-beta prunes nothing in so many plies. From 1 on, every move has its exact score.
    uint32_t unpruned_plies;
    // Chooses the playouts.
    uint64_t seed;
    // The C of UCT. The default is the square root of 2.
    double exploration;
    // A solved tree of the same game, whose values are used, or a book to play from.
    const struct PlytreeTree *tree;
} PlytreeSearchOptions;

// What a search found, as the side to move sees it.
typedef struct PlytreeAnswer {
    // `sizeof(PlytreeAnswer)`.
    size_t size;
    // The move to play.
    struct PlytreeMove best;
    // The result, if it is proved.
    struct PlytreeValue value;
    // Alpha-beta's score.
    int32_t score;
    // The depth that alpha-beta finished.
    uint32_t depth;
    // The positions that alpha-beta visited, or the playouts of MCTS.
    uint64_t nodes;
    // How many legal moves there are.
    size_t move_count;
    // Not 0 if the move is from a book.
    uint64_t book;
} PlytreeAnswer;

// What a search found of one move. It is a value.
typedef struct PlytreeRootMove {
    // Not 0 if `score` is known exactly.
    int has_score;
    // Its score.
    int32_t score;
    // The playouts that began with it.
    uint64_t visits;
    // Their mean result: 1 for a win, a half for a draw, and 0 for a loss.
    double result;
} PlytreeRootMove;

// An estimate of a level that is not yet made. It is a value.
typedef struct PlytreeForecast {
    // The plies from a root.
    uint32_t depth;
    // Its nodes.
    uint64_t nodes;
    // Its size on disk.
    uint64_t bytes;
    // The size of the temporary files that making it takes.
    uint64_t scratch_bytes;
    // How long it takes to make.
    double seconds;
} PlytreeForecast;

// What a whole job is expected to take.
typedef struct PlytreeEstimate {
    // Set it to `sizeof(PlytreeEstimate)` before the call.
    size_t size;
    // The nodes of the finished tree.
    uint64_t nodes;
    // Its size on disk.
    uint64_t bytes;
    // The most that it takes meanwhile, with its temporary files.
    uint64_t peak_bytes;
    // How long the job takes from here.
    double seconds;
    // How many levels, from depth 0, were counted. Each ply past them is less certain.
    uint32_t counted_levels;
    // 0 if the levels were still growing where the estimate ends, so that the job takes more.
    int whole;
} PlytreeEstimate;

// Called with each thing that a call has to report, on the caller's thread, before the call
// returns. `text` is good for that call alone.
typedef void (*PlytreeOnFinding)(void *user, const char *text);

// How rules are tested. The fields mean what the flags of `plytree check` do.
typedef struct PlytreeCheckOptions {
    // `sizeof(PlytreeCheckOptions)`.
    size_t size;
    // How many random moves to play in all, up to a million. The default is 20000.
    uint64_t plies;
    // Chooses the moves.
    uint64_t seed;
    // Hears of the first few mistakes.
    PlytreeOnFinding on_problem;
    // Its first argument.
    void *user;
} PlytreeCheckOptions;

// How a tree is verified. The first fields mean what those of `PlytreeGenerateOptions` do.
typedef struct PlytreeVerifyOptions {
    // `sizeof(PlytreeVerifyOptions)`.
    size_t size;
    // The most threads.
    uint32_t threads;
    // The most bytes of memory.
    uint64_t memory;
    // A folder for temporary files.
    const char *scratch;
    // Watches the job, and may cancel it.
    PlytreeOnProgress progress;
    // The first argument of `progress` and of `on_problem`.
    void *user;
    // Hears of each thing that is wrong.
    PlytreeOnFinding on_problem;
    // The first level to check.
    uint32_t first_depth;
    // How many levels to check. The default is all from there.
    uint32_t levels;
} PlytreeVerifyOptions;

// What is known of a tree that has passed `plytree_verify`.
typedef struct PlytreeVerdict {
    // Set it to `sizeof(PlytreeVerdict)` before the call.
    size_t size;
    // The digest of the levels that were checked, as 32 hexadecimal digits and a zero.
    char digest[33];
    // Not 0 if positions were dropped, so that counts are not the game's.
    int sampled;
} PlytreeVerdict;

// How a file is read.
typedef struct PlytreeReadOptions {
    // `sizeof(PlytreeReadOptions)`.
    size_t size;
    // Its encoding, such as "windows-1251". By default that is detected.
    const char *encoding;
} PlytreeReadOptions;

// A tag of a game, such as the name of a player.
typedef struct PlytreeTag {
    // Such as "White".
    const char *name;
    // Its text.
    const char *value;
} PlytreeTag;

// A game of a file, or a position, which has no moves. A later release may add fields at its end.
typedef struct PlytreeEntry {
    // The line that it starts on, from 1.
    size_t input_line;
    // NULL, or else why it cannot be read. It then has only its input line and its tags.
    const char *error;
    // Its first position.
    struct PlytreePosition start;
    // Its main line. Where the file sets the board up anew, a move's `before` is not the `after` of
    // the move before it.
    const struct PlytreeMove *moves;
    // How many `moves` points to.
    size_t move_count;
    // Its tags in the file's order, or a position's EPD operations or other cells.
    const struct PlytreeTag *tags;
    // How many `tags` points to.
    size_t tag_count;
    // NULL, or how the game ended, as the file writes that.
    const char *result;
    // Who won, or 0 if it was drawn or has no result.
    PlytreeSide winner;
    // How much of the file has been read, in bytes on disk. It runs a few megabytes ahead.
    uint64_t bytes_read;
} PlytreeEntry;

// Called with each entry of a file. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to read no
// more, which is a success. `entry`, and all that it points to, is good for that call alone.
typedef int (*PlytreeOnEntry)(void *user, const struct PlytreeEntry *entry);

// What a column's values are.
typedef uint32_t PlytreeColumnType;

// A count of 128 bits. It is a value.
typedef struct PlytreeCount {
    // Its low 64 bits.
    uint64_t low;
    // Its high 64 bits.
    uint64_t high;
} PlytreeCount;

// What a column holds for one node. It is a value.
typedef struct PlytreeCell {
    // 0 if the node has no value there. All the rest is then 0 too.
    int has_value;
    // The value of an integer or a boolean.
    int64_t integer;
    // The value of a float, or the nearest to that of any other type.
    double number;
    // The value of a count.
    struct PlytreeCount count;
} PlytreeCell;

// Values for one column. It is a value.
typedef struct PlytreeColumnValues {
    // The column's name.
    const char *name;
    // `PLYTREE_INTEGER`, `PLYTREE_FLOAT` or `PLYTREE_BOOLEAN`.
    PlytreeColumnType column_type;
    // An array of that type, with a value for each id.
    const void *values;
} PlytreeColumnValues;

// How a tree is annotated. The fields mean what the flags of `plytree annotate` do.
typedef struct PlytreeAnnotateOptions {
    // `sizeof(PlytreeAnnotateOptions)`.
    size_t size;
    // The most threads.
    uint32_t threads;
    // For scores: the plies to search from each leaf.
    uint32_t depth;
    // The most bytes of memory.
    uint64_t memory;
    // A folder for temporary files.
    const char *scratch;
    // Watches the job, and may cancel it.
    PlytreeOnProgress progress;
    // The first argument of `progress`.
    void *user;
    // For files of text: their encoding, such as "windows-1251". By default that is detected.
    const char *encoding;
    // For games: not 0 to leave out those that cannot be read.
    uint64_t skip_bad;
    // For scores: the longest that a leaf takes. With no limit at all, it takes a second.
    double seconds;
    // For scores: how long an outside engine may take beyond that. The default is 30 seconds.
    double engine_timeout;
    // For scores: a solved tree of the same game, whose values alpha-beta uses.
    const struct PlytreeTree *tree;
} PlytreeAnnotateOptions;

// What was put on a tree.
typedef struct PlytreeAnnotated {
    // Set it to `sizeof(PlytreeAnnotated)` before the call.
    size_t size;
    // The nodes that rows were for, that games reached, or that were scored.
    uint64_t nodes;
    // The rows of a table.
    uint64_t rows;
    // How many of them are not in the tree.
    uint64_t missing;
    // The games that were counted.
    uint64_t games;
    // Their moves, of both sides.
    uint64_t plies;
    // The games that could not be read.
    uint64_t skipped;
} PlytreeAnnotated;

// How paths are counted. The first fields mean what those of `PlytreeGenerateOptions` do.
typedef struct PlytreeCountOptions {
    // `sizeof(PlytreeCountOptions)`.
    size_t size;
    // The most threads.
    uint32_t threads;
    // Not 0 to count each route of a capture in draughts.
    int capture_routes;
    // The most bytes of memory.
    uint64_t memory;
    // A folder for temporary files.
    const char *scratch;
    // Watches the job, and may cancel it.
    PlytreeOnProgress progress;
    // The first argument of `progress`.
    void *user;
} PlytreeCountOptions;

// The paths from the roots to one level. It is a value.
typedef struct PlytreeLevelCount {
    // The level's nodes.
    uint64_t positions;
    // How many paths there are.
    struct PlytreeCount paths;
    // The nodes that only one leads to.
    uint64_t one_path;
    // How many end the game.
    struct PlytreeCount finished;
} PlytreeLevelCount;

// White, and the sign of White's pieces. `PlytreeBoard` says who that is in each game.
#define PLYTREE_WHITE 1

// Black, and the sign of Black's pieces.
#define PLYTREE_BLACK -1

// The game goes on.
#define PLYTREE_UNDECIDED 0

// The side to move has lost.
#define PLYTREE_LOSS 1

// Neither side has won.
#define PLYTREE_DRAW 2

// The side to move has won.
#define PLYTREE_WIN 3

// `int64_t`.
#define PLYTREE_INTEGER 1

// `double`, and finite.
#define PLYTREE_FLOAT 2

// `uint8_t`: 0 or 1.
#define PLYTREE_BOOLEAN 3

// `PlytreeCount`, which only `plytree_count` stores.
#define PLYTREE_COUNT 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, or "". The text is good until its next failure.
const char *plytree_last_error(void);

// The library's version, such as "1.2.0". The text is good for ever.
const char *plytree_version(void);

// The one function that a plug-in defines, for `plytree --rules` and `plytree_game_load`. What
// it returns must stay valid. A plug-in need not be linked with this library.
extern const struct PlytreeRules *plytree_rules_v1(void);

// Opens a built-in game by its name, such as "russian".
enum PlytreeStatus plytree_game_open(const char *name, struct PlytreeGame **game);

// Makes a game of your own callables.
enum PlytreeStatus plytree_game_define(const struct PlytreeRules *rules, struct PlytreeGame **game);

// Loads a plug-in, which stays loaded until the process ends. `path` is a file, and is not sought
// on the library path.
enum PlytreeStatus plytree_game_load(const char *path, struct PlytreeGame **game);

// Frees a game. Trees and expansions of it stay good.
void plytree_game_free(struct PlytreeGame *game);

// The game's name, good for as long as `game`, or NULL if that is.
const char *plytree_game_name(const struct PlytreeGame *game);

// The game's usual first position.
enum PlytreeStatus plytree_position_start(const struct PlytreeGame *game,
                                          struct PlytreePosition *position);

// Reads a position in the game's usual text, such as "W:Wc3,Ka1:Bb6".
enum PlytreeStatus plytree_position_parse(const struct PlytreeGame *game,
                                          const char *text,
                                          struct PlytreePosition *position);

// Prints the one text of a position.
enum PlytreeStatus plytree_position_print(const struct PlytreeGame *game,
                                          struct PlytreePosition position,
                                          char *text,
                                          size_t size,
                                          size_t *length);

// A position as squares. A game whose positions are more than that gives `PLYTREE_BAD_INPUT`.
enum PlytreeStatus plytree_position_to_board(const struct PlytreeGame *game,
                                             struct PlytreePosition position,
                                             struct PlytreeBoard *board);

// Checks a board, and makes a position of it.
enum PlytreeStatus plytree_position_from_board(const struct PlytreeGame *game,
                                               const struct PlytreeBoard *board,
                                               struct PlytreePosition *position);

// A position of a built-in kind of draughts, as bitboards.
enum PlytreeStatus plytree_position_to_bitboards(const struct PlytreeGame *game,
                                                 struct PlytreePosition position,
                                                 struct PlytreeBitboards *bitboards);

// Checks bitboards, and makes a position of them.
enum PlytreeStatus plytree_position_from_bitboards(const struct PlytreeGame *game,
                                                   struct PlytreeBitboards bitboards,
                                                   struct PlytreePosition *position);

// Whose turn it is.
enum PlytreeStatus plytree_position_to_move(const struct PlytreeGame *game,
                                            struct PlytreePosition position,
                                            PlytreeSide *side);

// Whether the game is over, and how.
enum PlytreeStatus plytree_position_outcome(const struct PlytreeGame *game,
                                            struct PlytreePosition position,
                                            PlytreeOutcome *outcome);

// How good an unfinished game looks for the side to move. In draughts a man is worth 100.
enum PlytreeStatus plytree_position_evaluate(const struct PlytreeGame *game,
                                             struct PlytreePosition position,
                                             int32_t *score);

// Lists the legal moves. A game that is over has none.
enum PlytreeStatus plytree_moves(const struct PlytreeGame *game,
                                 struct PlytreePosition position,
                                 struct PlytreeMove *moves,
                                 size_t capacity,
                                 size_t *count);

// Reads a move, such as "c3-d4", checks that it is legal, and plays it.
enum PlytreeStatus plytree_play(const struct PlytreeGame *game,
                                struct PlytreePosition position,
                                const char *text,
                                struct PlytreeMove *played);

// Prints the one text of a move.
enum PlytreeStatus plytree_move_print(const struct PlytreeGame *game,
                                      const struct PlytreeMove *played,
                                      char *text,
                                      size_t size,
                                      size_t *length);

// Counts the move sequences of exactly `depth` plies, up to 100. `threads` of 0 means 1.
enum PlytreeStatus plytree_perft(const struct PlytreeGame *game,
                                 struct PlytreePosition position,
                                 uint32_t depth,
                                 uint32_t threads,
                                 uint64_t *leaves);

// `plytree_perft`, in which each route of a capture in draughts counts as a move.
enum PlytreeStatus plytree_perft_capture_routes(const struct PlytreeGame *game,
                                                struct PlytreePosition position,
                                                uint32_t depth,
                                                uint32_t threads,
                                                uint64_t *leaves);

// Makes the tree of `root` to `depth` plies, in memory. `options` may be NULL.
enum PlytreeStatus plytree_expand(const struct PlytreeGame *game,
                                  struct PlytreePosition root,
                                  uint32_t depth,
                                  const struct PlytreeExpandOptions *options,
                                  struct PlytreeExpansion **expansion);

// Generates every possible move from `board`, with `first` to move, up to `depth` plies, by two
// callables. They and `user` must last until the expansion is freed. The board's own `to_move` is
// ignored, and `options` may be NULL.
enum PlytreeStatus plytree_generate_moves(const struct PlytreeBoard *board,
                                          PlytreeSide first,
                                          PlytreeIsValid is_valid,
                                          PlytreeMovesOf moves_of,
                                          uint32_t depth,
                                          void *user,
                                          const struct PlytreeExpandOptions *options,
                                          struct PlytreeExpansion **expansion);

// Frees an expansion.
void plytree_expansion_free(struct PlytreeExpansion *expansion);

// Its game, which is good for as long as it is and must not be freed, or NULL if it is NULL.
const struct PlytreeGame *plytree_expansion_game(const struct PlytreeExpansion *expansion);

// The first id at `depth`, and how many nodes are there. Past the last level there are none.
enum PlytreeStatus plytree_expansion_level(const struct PlytreeExpansion *expansion,
                                           uint32_t depth,
                                           uint64_t *first_id,
                                           uint64_t *nodes);

// The node with this id. The root's is 0.
enum PlytreeStatus plytree_expansion_node(const struct PlytreeExpansion *expansion,
                                          uint64_t id,
                                          struct PlytreeNode *node);

// A node's legal moves, as `plytree_moves` lists them. Those of the last level leave the tree.
enum PlytreeStatus plytree_expansion_children(const struct PlytreeExpansion *expansion,
                                              uint64_t id,
                                              struct PlytreeEdge *edges,
                                              size_t capacity,
                                              size_t *count);

// The moves from the root to a node: as many as its depth.
enum PlytreeStatus plytree_expansion_line(const struct PlytreeExpansion *expansion,
                                          uint64_t id,
                                          struct PlytreeEdge *edges,
                                          size_t capacity,
                                          size_t *count);

// Visits every move sequence from `root` to `depth` plies, depth-first, and keeps none. With
// `threads` of 0 or 1 the order is preorder. With more, `visitor` is called from several at once.
// To be stopped by the visitor is a success.
enum PlytreeStatus plytree_visit(const struct PlytreeGame *game,
                                 struct PlytreePosition root,
                                 uint32_t depth,
                                 uint32_t threads,
                                 PlytreeVisitor visitor,
                                 void *user);

// Generates the tree of `game` to `depth` in `folder`, or resumes or deepens the one that is
// there. After `PLYTREE_STOPPED`, or a crash, every finished level is kept. `options` may be NULL.
enum PlytreeStatus plytree_generate(const struct PlytreeGame *game,
                                    const char *folder,
                                    uint32_t depth,
                                    const struct PlytreeGenerateOptions *options);

// Opens the tree in `folder`. This changes no file, and is safe beside a running job. `options`
// may be NULL.
enum PlytreeStatus plytree_tree_open(const char *folder,
                                     const struct PlytreeOpenOptions *options,
                                     struct PlytreeTree **tree);

// Closes a tree.
void plytree_tree_free(struct PlytreeTree *tree);

// Catches up with a job. Ids stay what they were.
enum PlytreeStatus plytree_tree_refresh(const struct PlytreeTree *tree);

// Its game, which is good for as long as it is and must not be freed, or NULL if it is NULL.
const struct PlytreeGame *plytree_tree_game(const struct PlytreeTree *tree);

// The id of a position's shallowest node, or `PLYTREE_NO_NODE`, which is a success. Once the pages
// that it needs are in the cache, it takes no lock and allocates nothing.
enum PlytreeStatus plytree_tree_find(const struct PlytreeTree *tree,
                                     struct PlytreePosition position,
                                     uint64_t *id);

// `plytree_tree_find` for `count` positions in any order, into as many `ids`. It reads each page
// once, so a large batch is far faster than single calls.
enum PlytreeStatus plytree_tree_find_many(const struct PlytreeTree *tree,
                                          const struct PlytreePosition *positions,
                                          size_t count,
                                          uint64_t *ids);

// The node with this id, which names its parent.
enum PlytreeStatus plytree_tree_node(const struct PlytreeTree *tree,
                                     uint64_t id,
                                     struct PlytreeNode *node);

// A node's legal moves, as `plytree_moves` lists them. They may lead to other nodes' children, to
// earlier levels, or out of the tree.
enum PlytreeStatus plytree_tree_children(const struct PlytreeTree *tree,
                                         uint64_t id,
                                         struct PlytreeEdge *edges,
                                         size_t capacity,
                                         size_t *count);

// The ids of all nodes with an edge to a node, in ascending order. The last level of an unfinished
// tree has no edges. Each call expands whole levels, so give it ample room, and do not ask for the
// count first. `threads` of 0 means 1.
enum PlytreeStatus plytree_tree_parents(const struct PlytreeTree *tree,
                                        uint64_t id,
                                        uint32_t threads,
                                        uint64_t *ids,
                                        size_t capacity,
                                        size_t *count);

// The moves from a root to a node, through stored parents: as many as its depth.
enum PlytreeStatus plytree_tree_line(const struct PlytreeTree *tree,
                                     uint64_t id,
                                     struct PlytreeEdge *edges,
                                     size_t capacity,
                                     size_t *count);

// Reads the level at `depth`, from its node number `skip` on, into as much of `nodes` as it
// fills, and at most 65536. `count` is 0 at the level's end. Add each count to `skip` to go on.
enum PlytreeStatus plytree_tree_read_level(const struct PlytreeTree *tree,
                                           uint32_t depth,
                                           uint64_t skip,
                                           struct PlytreeNode *nodes,
                                           size_t capacity,
                                           size_t *count);

// The figures of a tree.
enum PlytreeStatus plytree_tree_stats(const struct PlytreeTree *tree, struct PlytreeStats *stats);

// The figures of the level at `depth`.
enum PlytreeStatus plytree_tree_level(const struct PlytreeTree *tree,
                                      uint32_t depth,
                                      struct PlytreeLevel *level);

// Opens `PLYTREE_NODES` or `PLYTREE_EDGES` as a stream of Arrow batches, which are made as they
// are read. It may outlive the tree, serves one thread at a time, and is freed by its own
// `release`. `options` may be NULL.
enum PlytreeStatus plytree_tree_export(const struct PlytreeTree *tree,
                                       int table,
                                       const struct PlytreeExportOptions *options,
                                       struct ArrowArrayStream *stream);

// Solves the tree of `game` in `folder`, and stores its values. An open tree sees them once it is
// refreshed. After `PLYTREE_STOPPED`, or a crash, the same call goes on from the parts that were
// finished. `options` may be NULL.
enum PlytreeStatus plytree_solve(const struct PlytreeGame *game,
                                 const char *folder,
                                 const struct PlytreeSolveOptions *options);

// Counts the values of each level of a solved tree, from depth 0. It reads every node, on at most
// `threads` threads. `longest`, which may be NULL, gets the id of the longest win, or `PLYTREE_NO_NODE`.
enum PlytreeStatus plytree_tree_values(const struct PlytreeTree *tree,
                                       uint32_t threads,
                                       struct PlytreeLevelValues *levels,
                                       size_t capacity,
                                       size_t *count,
                                       uint64_t *longest);

// The value of a node. In a tree that is not solved, none is proved.
enum PlytreeStatus plytree_tree_value(const struct PlytreeTree *tree,
                                      uint64_t id,
                                      struct PlytreeValue *value);

// The value of a position, as an engine probes an endgame table. One that the tree lacks has none.
// One with too many pieces for the tree reads no page. Once the pages that it needs are in the
// cache, it takes no lock and allocates nothing.
enum PlytreeStatus plytree_tree_probe(const struct PlytreeTree *tree,
                                      struct PlytreePosition position,
                                      struct PlytreeValue *value);

// `plytree_tree_probe` from the cache alone: it never reads the disk. Where it would have to,
// `cached` is 0 and `value` is `PLYTREE_UNDECIDED`. The cache is filled by `plytree_tree_probe`
// and `plytree_tree_preload`, and emptied by `plytree_tree_refresh`. `cached` may be NULL.
enum PlytreeStatus plytree_tree_probe_cached(const struct PlytreeTree *tree,
                                             struct PlytreePosition position,
                                             struct PlytreeValue *value,
                                             int *cached);

// Reads the tree's positions and solved values into the cache, the shallowest first, until it is
// full. `whole` tells whether they all fit, and if so no later probe or find reads the disk. It may
// be NULL. A cache with room to spare holds them unpacked, which makes a probe several times as fast.
// Other threads may probe meanwhile.
enum PlytreeStatus plytree_tree_preload(const struct PlytreeTree *tree,
                                        int *whole);

// The moves that keep a position's value, in the order of `plytree_moves`: the quickest wins, the
// slowest losses, or all that hold a draw. A position with no solved value has those that
// `plytree_minimax` found best, if any.
enum PlytreeStatus plytree_tree_best_moves(const struct PlytreeTree *tree,
                                           struct PlytreePosition position,
                                           struct PlytreeMove *moves,
                                           size_t capacity,
                                           size_t *count);

// Chooses a move in a game that is not over. `moves` gets what was found of each, in the order of
// `plytree_moves`. It may be NULL, and so may `options`.
enum PlytreeStatus plytree_best(const struct PlytreeGame *game,
                                struct PlytreePosition position,
                                const struct PlytreeSearchOptions *options,
                                struct PlytreeAnswer *answer,
                                struct PlytreeRootMove *moves,
                                size_t capacity);

// `plytree_best`, with the play that it expects: the best move, the reply, and so on. So that no
// search is wasted, a line that does not fit is cut short, and `count` is how many were written.
enum PlytreeStatus plytree_best_line(const struct PlytreeGame *game,
                                     struct PlytreePosition position,
                                     const struct PlytreeSearchOptions *options,
                                     struct PlytreeAnswer *answer,
                                     struct PlytreeMove *line,
                                     size_t capacity,
                                     size_t *count);

// The next few levels of a tree. One that has ended, or is too small to tell, has none.
enum PlytreeStatus plytree_tree_forecast(const struct PlytreeTree *tree,
                                         struct PlytreeForecast *levels,
                                         size_t capacity,
                                         size_t *count);

// Estimates what `plytree_generate` would take with these arguments, in a second or two. It writes
// nothing. `folder` may be NULL for a new tree, and so may `options`.
enum PlytreeStatus plytree_dry_run(const struct PlytreeGame *game,
                                   const char *folder,
                                   uint32_t depth,
                                   const struct PlytreeGenerateOptions *options,
                                   struct PlytreeEstimate *estimate);

// Tests a game's rules for the usual mistakes, by playing random games. A mistake gives
// `PLYTREE_RULES_FAILED`. Rules that are `thread_safe` are called from several threads, to test that
// too. `options` may be NULL.
enum PlytreeStatus plytree_check(const struct PlytreeGame *game,
                                 const struct PlytreeCheckOptions *options);

// Reads all of the tree in `folder`, makes each level again from the one before, and compares.
// Anything wrong gives `PLYTREE_DAMAGED`. `options` and `verdict` may be NULL.
enum PlytreeStatus plytree_verify(const struct PlytreeGame *game,
                                  const char *folder,
                                  const struct PlytreeVerifyOptions *options,
                                  struct PlytreeVerdict *verdict);

// Drops the unfinished work of the tree in `folder`, and its levels past `depth`, which may be
// `PLYTREE_ALL_DEPTHS`. The levels that go may be damaged, and the disk may be full.
enum PlytreeStatus plytree_trim(const char *folder, uint32_t depth);

// Checks every file of the tree in `folder`, and makes the damaged parts again. `on_repaired` hears
// of each, and `on_lost` of each that cannot be made again, which gives `PLYTREE_DAMAGED`. Both get
// the `user` of `options`. Its roots, dedup, width and seed are used only where the tree has lost its
// own record of them, and its budgets not at all. The last three arguments may be NULL.
enum PlytreeStatus plytree_repair(const struct PlytreeGame *game,
                                  const char *folder,
                                  const struct PlytreeGenerateOptions *options,
                                  PlytreeOnFinding on_repaired,
                                  PlytreeOnFinding on_lost);

// Reads a file of games or of positions, as `plytree query --file` does, and checks every move. A
// fault spoils only its own entry. Memory does not grow with the file. `options` may be NULL.
enum PlytreeStatus plytree_read_games(const struct PlytreeGame *game,
                                      const char *path,
                                      const struct PlytreeReadOptions *options,
                                      PlytreeOnEntry visit,
                                      void *user);

// The name and the type of a column, by its `place` from 0. `plytree_tree_stats` says how many there
// are. `column_type` may be NULL.
enum PlytreeStatus plytree_tree_column(const struct PlytreeTree *tree,
                                       uint32_t place,
                                       PlytreeColumnType *column_type,
                                       char *text,
                                       size_t size,
                                       size_t *length);

// Fills `cells` with what the column of this `name` holds for each of `count` `ids`.
// `PLYTREE_NO_NODE` has no value. A page that is in the cache is read without a lock.
enum PlytreeStatus plytree_tree_cells(const struct PlytreeTree *tree,
                                      const char *name,
                                      const uint64_t *ids,
                                      size_t count,
                                      struct PlytreeCell *cells);

// Stores a batch of values in the tree in `folder`: for each of `count` `ids`, one in each of
// `column_count` `columns`. Other nodes keep theirs. An id that the tree lacks, such as
// `PLYTREE_NO_NODE`, counts as missing.
//
// Like every call that annotates, it stores all or nothing, and an open tree sees that once it is
// refreshed. It writes each column anew, so batches should be large. `options` and `annotated` may be NULL.
enum PlytreeStatus plytree_annotate(const struct PlytreeGame *game,
                                    const char *folder,
                                    const uint64_t *ids,
                                    size_t count,
                                    const struct PlytreeColumnValues *columns,
                                    size_t column_count,
                                    const struct PlytreeAnnotateOptions *options,
                                    struct PlytreeAnnotated *annotated);

// Stores the columns of a `file` of Parquet, Arrow or CSV, by its column "position" or "id".
enum PlytreeStatus plytree_annotate_from(const struct PlytreeGame *game,
                                         const char *folder,
                                         const char *file,
                                         const struct PlytreeAnnotateOptions *options,
                                         struct PlytreeAnnotated *annotated);

// Counts the games of `count` `files` that reach each position, as the columns "games", "first_wins",
// "draws" and "second_wins".
enum PlytreeStatus plytree_annotate_games(const struct PlytreeGame *game,
                                          const char *folder,
                                          const char *const *files,
                                          size_t count,
                                          const struct PlytreeAnnotateOptions *options,
                                          struct PlytreeAnnotated *annotated);

// Scores the leaves that have no "score" yet. `player` is "alphabeta", or an outside engine as in
// "uci:stockfish", which is then started. The scores so far are kept even if it stops or fails.
enum PlytreeStatus plytree_annotate_score(const struct PlytreeGame *game,
                                          const char *folder,
                                          const char *player,
                                          const struct PlytreeAnnotateOptions *options,
                                          struct PlytreeAnnotated *annotated);

// Drops a column of the tree in `folder`, and a "minimax" that was backed up from it.
enum PlytreeStatus plytree_annotate_drop(const char *folder, const char *name);

// Counts the paths to each node of the tree in `folder`, and stores them as the column "paths". If a
// position can come up at two plies, the tree must have `level_dedup`. `levels` gets the figures of as
// many levels as it has room for, from depth 0. It may be NULL, and so may `options`.
enum PlytreeStatus plytree_count(const struct PlytreeGame *game,
                                 const char *folder,
                                 const struct PlytreeCountOptions *options,
                                 struct PlytreeLevelCount *levels,
                                 size_t capacity);

// Backs up the `column` of the tree in `folder`, or "score" if that is NULL, and stores the result as
// the column "minimax". Each node takes the best of its stored children that have a value. One with none
// takes its own score, or if the game is over, 0 or plus or minus `PLYTREE_WIN_SCORE`. Endless play
// scores 0. `options` may be NULL.
enum PlytreeStatus plytree_minimax(const struct PlytreeGame *game,
                                   const char *folder,
                                   const char *column,
                                   const struct PlytreeSolveOptions *options);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PLYTREE_H */

#pragma GCC visibility pop
