#include "support.h"

TEST(a_tree_in_memory_can_be_walked) {
    PlytreeExpansion *tree;
    PlytreeNode node, last;
    PlytreeEdge edges[16], line[3];
    uint64_t first, nodes;
    size_t count;
    OK(plytree_expand(russian, start, 3, NULL, &tree));
    OK(plytree_expansion_level(tree, 4, &first, &nodes));
    assert_true(first == 359 && nodes == 0);
    OK(plytree_expansion_level(tree, 3, &first, &nodes));
    assert_true(first == 57 && nodes == 302);
    OK(plytree_expansion_node(tree, 358, &last));
    OK(plytree_expansion_line(tree, 358, line, 3, &count));
    assert_true(count == 3 && last.depth == 3 && line[1].id == last.parent);
    OK(plytree_expansion_node(tree, 0, &node));
    assert_true(node.parent == PLYTREE_NO_NODE);
    for (size_t ply = 0; ply < 3; ply++) {
        ASSERT_SAME(line[ply].played.before, node.position);
        OK(plytree_expansion_children(tree, node.id, edges, 16, &count));
        OK(plytree_expansion_node(tree, edges[line[ply].played.place].id, &node));
        assert_int_equal(node.id, line[ply].id);
    }
    ASSERT_SAME(node.position, last.position);
    OK(plytree_expansion_children(tree, 358, edges, 16, &count));
    assert_true(count > 0 && edges[0].id == PLYTREE_NO_NODE);
    assert_string_equal(plytree_game_name(plytree_expansion_game(tree)), "russian");

    FAILS(PLYTREE_OUT_OF_RANGE, "no node 359", plytree_expansion_node(tree, 359, &node));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_expansion_children(tree, -1, NULL, 0, &count));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_expansion_line(tree, -1, NULL, 0, &count));
    FAILS(PLYTREE_SHORT_BUFFER, "7", plytree_expansion_children(tree, 0, edges, 6, &count));
    FAILS(PLYTREE_SHORT_BUFFER, "3", plytree_expansion_line(tree, 358, line, 2, &count));
    IS_NULL("first_id", plytree_expansion_level(tree, 0, NULL, &nodes));
    IS_NULL("nodes", plytree_expansion_level(tree, 0, &first, NULL));
    IS_NULL("node", plytree_expansion_node(tree, 0, NULL));
    IS_NULL("count", plytree_expansion_children(tree, 0, NULL, 0, NULL));
    IS_NULL("edges", plytree_expansion_line(tree, 0, NULL, 1, &count));
    plytree_expansion_free(tree);
}

TEST(options_merge_limit_and_can_grow) {
    struct {
        PlytreeExpandOptions options;
        uint64_t later;
    } newer = {{.size = sizeof newer, .merge_transpositions = 1, .memory = 10000}, 0};
    PlytreeExpansion *tree;
    uint64_t first, nodes;
    FAILS(PLYTREE_OUT_OF_MEMORY, "10000", plytree_expand(russian, start, 9, &newer.options, &tree));
    newer.later = 1;
    FAILS(PLYTREE_BAD_INPUT, "newer", plytree_expand(russian, start, 4, &newer.options, &tree));
    // An older caller's struct ends before `memory`.
    newer.options.size = offsetof(PlytreeExpandOptions, memory);
    OK(plytree_expand(russian, start, 4, &newer.options, &tree));
    OK(plytree_expansion_level(tree, 4, &first, &nodes));
    assert_int_equal(nodes, 805);
    plytree_expansion_free(tree);
}

typedef struct {
    int visits, stop_at;
    uint32_t skip_at;
} Tour;

static int visit(void *user, uint32_t depth, const PlytreePosition *at, const PlytreeMove *played) {
    Tour *tour = user;
    int is_right = played ? memcmp(&played->after, at, sizeof *at) == 0 : depth == 0;
    if (__atomic_add_fetch(&tour->visits, 1, __ATOMIC_RELAXED) == tour->stop_at || !is_right)
        return PLYTREE_STOP;
    return depth == tour->skip_at ? PLYTREE_SKIP : PLYTREE_CONTINUE;
}

TEST(a_visitor_sees_skips_and_stops) {
    Tour all = {0, -1, 99}, shallow = {0, -1, 2}, stopped = {0, 1000, 999};
    OK(plytree_visit(russian, start, 4, 2, visit, &all));
    OK(plytree_visit(russian, start, 4, 0, visit, &shallow));
    OK(plytree_visit(russian, start, 100, 0, visit, &stopped));
    assert_true(all.visits == 1828 && shallow.visits == 57 && stopped.visits == 1000);
}

TEST(null_pointers_are_refused) {
    PlytreeExpansion *tree;
    IS_NULL("game", plytree_expand(NULL, start, 1, NULL, &tree));
    IS_NULL("expansion", plytree_expand(russian, start, 1, NULL, NULL));
    IS_NULL("expansion", plytree_expansion_level(NULL, 0, NULL, NULL));
    IS_NULL("expansion", plytree_expansion_node(NULL, 0, NULL));
    IS_NULL("expansion", plytree_expansion_children(NULL, 0, NULL, 0, NULL));
    IS_NULL("expansion", plytree_expansion_line(NULL, 0, NULL, 0, NULL));
    IS_NULL("game", plytree_visit(NULL, start, 1, 0, visit, NULL));
    IS_NULL("visitor", plytree_visit(russian, start, 1, 0, NULL, NULL));
    assert_null(plytree_expansion_game(NULL));
    plytree_expansion_free(NULL);
}

int test_expansion(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_in_memory_can_be_walked),
        cmocka_unit_test(options_merge_limit_and_can_grow),
        cmocka_unit_test(a_visitor_sees_skips_and_stops),
        cmocka_unit_test(null_pointers_are_refused),
    };
    return cmocka_run_group_tests_name("expansion", tests, NULL, NULL);
}
