// Follows the best moves of an opening book, and prints what it knows of each.
//
//   cc book.c $(pkg-config --cflags --libs plytree) -o probe-book
//   ./probe-book book
#include <inttypes.h>
#include <plytree.h>
#include <stdio.h>
#include <stdlib.h>

// A book may lead in a circle.
enum { MAX_MOVES = 256, MAX_PLIES = 100 };

static void must(PlytreeStatus status) {
    if (status != PLYTREE_OK) {
        fprintf(stderr, "%s\n", plytree_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: probe-book FOLDER\n", stderr), 2;
    static PlytreeMove best[MAX_MOVES];
    PlytreeTree *book;
    PlytreePosition position;
    must(plytree_tree_open(argv[1], NULL, &book));
    const PlytreeGame *game = plytree_tree_game(book);
    must(plytree_position_start(game, &position));

    for (int ply = 0; ply < MAX_PLIES; ply++) {
        size_t count;
        must(plytree_tree_best_moves(book, position, best, MAX_MOVES, &count));
        if (count == 0) break;

        uint64_t before, after;
        PlytreeCell value, games;
        char text[128];
        must(plytree_tree_find(book, position, &before));
        must(plytree_tree_find(book, best[0].after, &after));
        must(plytree_tree_cells(book, "minimax", &before, 1, &value));
        must(plytree_tree_cells(book, "games", &after, 1, &games));
        must(plytree_move_print(game, &best[0], text, sizeof text, NULL));
        printf("%s: worth %+g, games %" PRId64 "\n", text, value.number, games.integer);
        position = best[0].after;
    }
    plytree_tree_free(book);
}
