#include "schedule/merge.h"

struct summary_header {
    uint64_t block, slot, bytes;
};

struct batch {
    uint64_t end;
    text_buffer summaries;
};

enum verdict merger_summarise(struct block *block, text_buffer *summaries) {
    enum verdict verdict = GO_ON;
    EACH_LISTENER (own, &block->audience, HEARERS(&block->audience, block_ends)) {
        if (!own->listener->merge) {
            verdict |= own->listener->block_ends(own, block, NULL);
            continue;
        }
        struct summary_header header = {block->number, own->slot, 0};
        size_t start = summaries->count;
        text_append(summaries, &header, sizeof header);
        verdict |= own->listener->block_ends(own, block, summaries);
        header.bytes = summaries->count - start - sizeof header;
        memcpy(summaries->at + start, &header, sizeof header);
        text_append(summaries, (char[8]){0}, round_up(header.bytes, 8) - header.bytes);
    }
    return verdict;
}

static void batch_free(struct batch *batch) {
    RELEASE(batch->summaries);
    free(batch);
}

static void merge(const struct audience *audience, const text_buffer *summaries) {
    for (size_t at = 0; at < summaries->count;) {
        const struct summary_header *header = (const void *)(summaries->at + at);
        const struct own *own = &audience->owns[header->slot];
        own->listener->merge(own, header->block, header + 1, header->bytes);
        at += sizeof *header + round_up(header->bytes, 8);
    }
}

void merger_add(struct merger *m, uint64_t first, uint64_t end, text_buffer *summaries) {
    if (!HEARERS(&m->launch->audience, merge))
        return;
    struct batch *batch = xcopy(&(struct batch){end, *summaries}, sizeof *batch);
    *summaries = (text_buffer){0};
    pthread_mutex_lock(&m->lock);
    *map_at(&m->ahead, first) = (uintptr_t)batch;
    m->batches_ahead++;
    while (!m->busy && (batch = (struct batch *)map_get(&m->ahead, m->next_block))) {
        *map_at(&m->ahead, m->next_block) = 0;
        m->batches_ahead--;
        m->next_block = batch->end;
        m->busy = true;
        pthread_mutex_unlock(&m->lock);
        merge(&m->launch->audience, &batch->summaries);
        batch_free(batch);
        pthread_mutex_lock(&m->lock);
        m->busy = false;
    }
    if (!m->batches_ahead) /* a map keeps its keys until it is cleared */
        map_clear(&m->ahead);
    pthread_mutex_unlock(&m->lock);
}

void merger_end(struct merger *m) {
    EACH_ENTRY (entry, &m->ahead)
        batch_free((struct batch *)entry->value);
    map_free(&m->ahead);
}
