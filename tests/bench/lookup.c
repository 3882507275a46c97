// Times look-ups in the tree that it is given, on one thread, and prints the figures as JSON.
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 1000000, LEVEL_CHUNK = 4096 };
// Single look-ups are timed in groups, until there have been so many or so much time has passed.
enum { GROUP = 100, MAX_SINGLES = 20000, MAX_SECONDS = 5 };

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

// Draws the hits evenly from all nodes, which also times reading a node by its id.
static void choose_hits(const PlytreeTree *tree, uint64_t node_count) {
    double began = now();
    for (size_t i = 0; i < BATCH; i++) {
        PlytreeNode node;
        need(!plytree_tree_node(tree, below(node_count), &node));
        hits[i] = node.position;
    }
    printf(", \"node\": %f", (now() - began) / BATCH * 1e6);
}

// A miss is one or two random moves from a hit, and more until it is out of the tree.
static void choose_misses(const PlytreeTree *tree) {
    memcpy(misses, hits, sizeof misses);
    for (size_t i = 0; i < BATCH; i += 2) wander(tree, &misses[i]);
    for (size_t inside = BATCH; inside > 0;) {
        for (size_t i = 0; i < BATCH; i++)
            if (ids[i] != PLYTREE_NO_NODE) wander(tree, &misses[i]);
        need(!plytree_tree_find_many(tree, misses, BATCH, ids));
        inside = 0;
        for (size_t i = 0; i < BATCH; i++) inside += ids[i] != PLYTREE_NO_NODE;
    }
}

// Finds the positions as one batch, and then the first of them one by one, with the same answers.
static void time_finding(const PlytreeTree *tree, const PlytreePosition *positions,
                         const char *name) {
    double began = now();
    need(!plytree_tree_find_many(tree, positions, BATCH, ids));
    printf(", \"batch_%s\": %f", name, BATCH / (now() - began) / 1e6);

    size_t done = 0;
    began = now();
    while (done < MAX_SINGLES && now() - began < MAX_SECONDS) {
        for (size_t end = done + GROUP; done < end; done++) {
            uint64_t id;
            need(!plytree_tree_find(tree, positions[done], &id) && id == ids[done]);
            need((id == PLYTREE_NO_NODE) == (positions == misses));
        }
    }
    printf(", \"single_%s\": %f", name, (now() - began) / done * 1e6);
}

static void time_reading_level(const PlytreeTree *tree, uint32_t depth) {
    static PlytreeNode nodes[LEVEL_CHUNK];
    uint64_t done = 0;
    size_t count;
    double began = now();
    do {
        need(!plytree_tree_read_level(tree, depth, done, nodes, LEVEL_CHUNK, &count));
        done += count;
    } while (count > 0);
    printf(", \"level\": %f", done / (now() - began) / 1e6);
}

int main(int argc, char **argv) {
    PlytreeOpenOptions options = {.size = sizeof options, .cache_bytes = 256 << 20};
    PlytreeTree *tree;
    double began = now();
    need(argc == 2 && !plytree_tree_open(argv[1], &options, &tree));
    printf("{\"open\": %f", (now() - began) * 1e3);

    PlytreeStats stats = {.size = sizeof stats};
    need(!plytree_tree_stats(tree, &stats));
    choose_hits(tree, stats.nodes);
    choose_misses(tree);
    time_finding(tree, hits, "hit");
    time_finding(tree, misses, "miss");
    time_reading_level(tree, stats.levels - 1);
    puts("}");
    plytree_tree_free(tree);
}
