// Lab 02's driver: finds two players and a route between them, plays, and measures.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"
#include "lab.h"
#include "points.h"

#define USAGE "./lab02 [DEVICE_A DEVICE_B] [--no-peer]"

static void print_help(void) {
    printf("Plays ping-pong between two CUDA devices, checks the messages, and times hops of\n"
           "many sizes. Either device may be the word host. By default devices 0 and 1 play\n"
           "or, where there is one GPU, the host and device 0.\n\n"
           "  --no-peer  play as if the devices had no peer access\n" DEVICE_HELP);
}

static int parse_place(const char *what, const char *text) {
    return strcmp(text, "host") == 0 ? HOST : lab_parse_integer(what, text, 0, INT_MAX);
}

static void print_devices(struct route route) {
    int places[] = {route.a, route.b};
    for (int i = 0; i < LENGTH(places); i++)
        if (places[i] != HOST)
            device_select(places[i]);
    for (int i = 0; i < LENGTH(places); i++)
        if (places[i] != HOST)
            device_print(places[i]);
}

// Sets the route's hop, unless that has to wait for POINT 1.
static void connect_devices(struct route *route, bool no_peer) {
    if (!lab_can_show("The route", (int[]){POINT_ENABLE_PEERS, 0}))
        return;
    enum link link = no_peer ? LINK_NO_PEER_ACCESS : bridge.enable_peers(route->a, route->b);
    route->hop = link == LINK_PEER ? bridge.hop_direct : bridge.hop_staged;
    route->hop_point = link == LINK_PEER ? POINT_HOP_DIRECT : POINT_HOP_STAGED;
    if (link == LINK_PEER)
        printf("Route: direct, with unified addressing and peer access enabled both ways\n");
    else
        printf("Route: staged through the host: no %s between devices %d and %d\n",
               link == LINK_NO_PEER_ACCESS ? "peer access" : "unified addressing", route->a,
               route->b);
}

int main(int argc, char **argv) {
    (void)argc;
    bool no_peer = false;
    const char *words[2] = {"0", "1"};
    const struct lab_option known[] = {{.name = "--no-peer", .flag = &no_peer}, {0}};
    int count =
        lab_parse_arguments(argv, &(struct lab_command){USAGE, print_help, known, 0, 2}, words);
    if (count == 1)
        lab_fail(EXIT_USAGE, "give two devices, or none; usage: " USAGE);
    struct route route = {0};
    route.a = parse_place("DEVICE_A", words[0]);
    route.b = parse_place("DEVICE_B", words[1]);
    if (route.a == route.b)
        lab_fail(EXIT_USAGE, "the two devices must differ, but both are %s", words[0]);
    device_find(argv, 2);

    int devices;
    CUDA_CHECK(cudaGetDeviceCount(&devices));
    if (count == 0 && devices == 1)
        route = (struct route){.a = HOST, .b = 0};
    print_devices(route);
    if (route.a == HOST || route.b == HOST) {
        route.hop = hop_with_host;
        printf("Route: between the host and device %d%s\n", route.a == HOST ? route.b : route.a,
               devices == 1 ? ", as there is only one GPU" : "");
    } else {
        connect_devices(&route, no_peer);
    }
    fflush(stdout);

    if (route.hop) {
        play_ping_pong(route);
        play_exchange(route);
        measure_route(route);
    }
    if (route.hop_point == POINT_HOP_DIRECT && lab_is_written(POINT_DISABLE_PEERS)) {
        bridge.disable_peers(route.a, route.b);
        printf("Peer access is disabled again\n");
    }
    device_print_counts();
    lab_print_next_point();
    return EXIT_SUCCESS;
}
