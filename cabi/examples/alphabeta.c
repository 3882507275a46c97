// An engine's alpha-beta search, which probes an endgame table at every node. It searches random
// positions of three pieces a side, with the table and without, and prints the figures as JSON.
//
//   plytree generate --game russian --pieces 4 --depth all --out table && plytree solve table
//   cc -O2 alphabeta.c $(pkg-config --cflags --libs plytree) -o alphabeta
//   ./alphabeta table [POSITIONS [DEPTH]]
#include <inttypes.h>
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_MOVES = 128, MAX_DEPTH = 32, WIN = 100000 };

typedef struct {
    const PlytreeGame *game;
    // NULL to search without it.
    const PlytreeTree *table;
    uint64_t nodes, table_hits;
} Engine;

static void must(PlytreeStatus status) {
    if (status != PLYTREE_OK) {
        fprintf(stderr, "%s\n", plytree_last_error());
        exit(1);
    }
}

// The score of `position` for the side to move, `ply` plies from the root.
static int search(Engine *engine, PlytreePosition position, int ply, int depth, int alpha, int beta) {
    static PlytreeMove moves_by_ply[MAX_DEPTH][MAX_MOVES];
    engine->nodes++;
    if (engine->table) {
        // There is no need to count pieces first: a position with too many reads no page. An engine
        // that must never wait for a disk would call plytree_tree_probe_cached near its leaves.
        PlytreeValue value;
        must(plytree_tree_probe(engine->table, position, &value));
        if (value.outcome != PLYTREE_UNDECIDED) {
            int win = WIN - ply - (int)value.distance;
            engine->table_hits++;
            return value.outcome == PLYTREE_WIN ? win : value.outcome == PLYTREE_LOSS ? -win : 0;
        }
    }
    if (ply == depth) {
        int32_t score;
        must(plytree_position_evaluate(engine->game, position, &score));
        return score;
    }

    PlytreeMove *moves = moves_by_ply[ply];
    size_t count;
    must(plytree_moves(engine->game, position, moves, MAX_MOVES, &count));
    // In draughts a side with no move has lost.
    int best = ply - WIN;
    for (size_t i = 0; i < count && best < beta; i++) {
        int floor = best > alpha ? best : alpha;
        int score = -search(engine, moves[i].after, ply + 1, depth, -beta, -floor);
        if (score > best) best = score;
    }
    return best;
}

// Three pieces a side, of which about a quarter are kings, on squares 5 to 28.
static PlytreePosition random_position(const PlytreeGame *game) {
    PlytreeBitboards bits = {0, 0, 0, PLYTREE_WHITE};
    for (int placed = 0; placed < 6;) {
        uint64_t square = UINT64_C(1) << (4 + rand() % 24);
        if ((bits.white | bits.black) & square) continue;
        *(placed++ % 2 ? &bits.black : &bits.white) |= square;
        if (rand() % 4 == 0) bits.kings |= square;
    }
    PlytreePosition position;
    must(plytree_position_from_bitboards(game, bits, &position));
    return position;
}

// Searches the same positions at every call, and returns the seconds that this took.
static double search_all(Engine *engine, int positions, int depth) {
    clock_t began = clock();
    srand(1);
    engine->nodes = engine->table_hits = 0;
    for (int i = 0; i < positions; i++)
        search(engine, random_position(engine->game), 0, depth, -WIN, WIN);
    return (double)(clock() - began) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
    int positions = argc > 2 ? atoi(argv[2]) : 200, depth = argc > 3 ? atoi(argv[3]) : 8;
    if (argc < 2 || argc > 4 || positions < 1 || depth < 1 || depth > MAX_DEPTH)
        return fputs("usage: alphabeta TABLE [POSITIONS [DEPTH, up to 32]]\n", stderr), 2;

    // This holds all of the four-piece table.
    PlytreeOpenOptions options = {.size = sizeof options, .cache_bytes = 256 << 20};
    PlytreeStats stats = {.size = sizeof stats};
    PlytreeTree *table;
    must(plytree_tree_open(argv[1], &options, &table));
    must(plytree_tree_stats(table, &stats));
    if (!stats.solved || !stats.pieces) return fputs("that is no solved table\n", stderr), 1;

    Engine plain = {plytree_tree_game(table), NULL, 0, 0}, probing = {plain.game, table, 0, 0};
    double plain_seconds = search_all(&plain, positions, depth);
    double cold_seconds = search_all(&probing, positions, depth);

    // An engine would rather read the table once, as it starts. A refresh empties the cache.
    must(plytree_tree_refresh(table));
    clock_t began = clock();
    must(plytree_tree_preload(table, NULL));
    double preload_seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    double warm_seconds = search_all(&probing, positions, depth);
    printf("{\"pieces\": %" PRIu32 ", \"plain_nodes\": %" PRIu64 ", \"nodes\": %" PRIu64
           ", \"table_hits\": %" PRIu64 ", \"plain\": %f, \"cold\": %f, \"preload\": %f"
           ", \"warm\": %f}\n",
           stats.pieces, plain.nodes, probing.nodes, probing.table_hits, plain_seconds,
           cold_seconds, preload_seconds, warm_seconds);
    plytree_tree_free(table);
}
