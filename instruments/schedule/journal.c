/* A journal is a list of pages in shared memory, so it outlives a rank that crashes. */
#include "instruments/schedule/journal.h"

#define FIRST_PAGE 128
#define LARGEST_PAGE 32768

static struct journal_page *page;

static void add_page(void)
{
    int capacity = page ? MIN(2 * page->capacity, LARGEST_PAGE) : FIRST_PAGE;
    shared_offset block =
        shared_allocate_or_die(sizeof *page + (size_t)capacity * sizeof(struct decision));
    *(page ? &page->next : &note_of_process(self)->journal) = block;
    page = shared_at(block);
    page->capacity = capacity;
}

struct decision *journal_add(enum choice_kind kind, int64_t value)
{
    if (!plan || !plan->records)
        return NULL;
    struct decision *last = page ? &page->decisions[page->count - 1] : NULL;
    if (last && kind == CHOICE_POLL && value && last->kind == CHOICE_POLL && last->value) {
        last->value += value;
        return last;
    }
    if (!page || page->count == page->capacity)
        add_page();
    page->decisions[page->count] = (struct decision){current_site(), value, .kind = kind};
    return &page->decisions[page->count++];
}
