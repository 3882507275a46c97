// A heap of which one to three are taken, as a plug-in. The variable FLAW chooses a mistake.
#include <plytree.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t loader;

static int has(const char *flaw) { return getenv("FLAW") && !strcmp(getenv("FLAW"), flaw); }

static int turns(void *user, const PlytreeBoard *board, PlytreeSink *sink) {
    static int calls, high_water;
    (void)user;
    if (!pthread_equal(loader, pthread_self())) return sink->fail_with(sink, "called from a thread");
    int heap = board->extra[0], most = has("other") && heap < 10 ? 4 : 3;
    while (has("hanging")) fclose(fopen("hanging", "w")), sleep(1);
    if (has("unsteady")) most -= calls++ % 2;
    high_water |= heap == 0;
    if (has("stateful") && high_water && heap == 20) most = 1;
    for (int taken = 1; taken <= most && taken <= heap; taken++) {
        PlytreeBoard next = *board;
        next.extra[0] -= taken;
        next.to_move = has("no-side") ? 0 : -board->to_move;
        sink->add_turn(sink, has("one-code") ? 1 : taken, &next);
    }
    return 0;
}

static void print_move(void *user, const PlytreeBoard *board, uint32_t code, char *text) {
    (void)user, (void)board;
    sprintf(text, has("spaced") ? "take %u" : "%u", has("one-text") ? 1 : code);
}

const PlytreeRules *plytree_rules_v1(void) {
    static PlytreeRules rules = {
        .size = sizeof rules,
        .name = "heap",
        .start = {.to_move = PLYTREE_WHITE, .extra_size = 1, .extra = {20}},
        .turns = turns,
        .print_move = print_move,
    };
    loader = pthread_self();
    rules.version = has("newer") ? "2" : "1";
    return has("null") ? NULL : &rules;
}
