// Times look-ups in the tree that it is given, on one thread, and prints the figures as JSON.
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 1000000, SINGLES = 20000 };

static PlytreePosition hits[BATCH], misses[BATCH];
static uint64_t ids[BATCH];

static void need(int holds) {
    if (!holds) {
        fprintf(stderr, "a look-up failed or was wrong: %s\n", plytree_last_error());
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static uint64_t below(uint64_t bound) { return (uint64_t)(drand48() * bound); }

// Plays a random move. A game that is over begins again at one of the hits.
static void wander(const PlytreeTree *tree, PlytreePosition *position) {
    static PlytreeMove moves[128];
    size_t count;
    need(!plytree_moves(plytree_tree_game(tree), *position, moves, 128, &count));
    *position = count ? moves[below(count)].after : hits[below(BATCH)];
}

// Hits are nodes drawn evenly. A miss is one or two random moves on, and more until it is out.
static void choose(const PlytreeTree *tree) {
    PlytreeStats stats = {.size = sizeof stats};
    need(!plytree_tree_stats(tree, &stats));
    for (size_t i = 0; i < BATCH; i++) {
        PlytreeNode node;
        need(!plytree_tree_node(tree, below(stats.nodes), &node));
        hits[i] = misses[i] = node.position;
    }
    for (size_t i = 0; i < BATCH; i += 2) wander(tree, &misses[i]);
    for (size_t inside = BATCH; inside > 0;) {
        for (size_t i = 0; i < BATCH; i++)
            if (ids[i] != PLYTREE_NO_NODE) wander(tree, &misses[i]);
        need(!plytree_tree_find_many(tree, misses, BATCH, ids));
        for (size_t i = inside = 0; i < BATCH; i++) inside += ids[i] != PLYTREE_NO_NODE;
    }
}

static void measure(const PlytreeTree *tree, const PlytreePosition *positions, const char *name) {
    double began = now();
    need(!plytree_tree_find_many(tree, positions, BATCH, ids));
    printf(", \"batch_%s\": %f", name, BATCH / (now() - began) / 1e6);
    began = now();
    for (size_t i = 0; i < SINGLES; i++) {
        uint64_t id;
        need(!plytree_tree_find(tree, positions[i], &id) && id == ids[i]);
        need((id == PLYTREE_NO_NODE) == (positions == misses));
    }
    printf(", \"single_%s\": %f", name, (now() - began) / SINGLES * 1e6);
}

int main(int argc, char **argv) {
    PlytreeOpenOptions options = {.size = sizeof options, .cache_bytes = 256 << 20};
    PlytreeTree *tree;
    double began = now();
    need(argc == 2 && !plytree_tree_open(argv[1], &options, &tree));
    printf("{\"open\": %f", (now() - began) * 1e3);
    choose(tree);
    measure(tree, hits, "hit");
    measure(tree, misses, "miss");
    puts("}");
    plytree_tree_free(tree);
}
