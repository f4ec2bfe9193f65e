/* The program's own loads and stores, as its hooks tell of them. One that touches a loan is
 * reported at once. One in a window goes into the history, to be judged in the next MPI call. */
#include "instruments/check/history.h"
#include "instruments/check/loans.h"
#include "instruments/check/shadow.h"
#include "instruments/memory/views.h"

static struct finding *describe_touch(const struct loan *loan, uintptr_t start, bool stores,
                                      bool mpi_writes, call_site site)
{
    const char *name = site_info(loan->call.site)->name;
    struct finding *finding =
        finding_new(stores ? "buffer changed" : "early read",
                    "%s %s the buffer that %s %s, before that call is complete", own_name().text,
                    stores ? "writes to" : "reads", name, mpi_writes ? "fills" : "reads");
    finding_mention(finding, THIS_PROCESS, site, "%s it here", stores ? "writes to" : "reads");
    finding->lacks_callers = true;
    loan_mention(finding, "it is the buffer of ", loan);
    struct phrase memory = describe_memory_at(start, site);
    APPEND(finding->explanation, "%s%s", memory.text, *memory.text ? " " : "");
    APPEND(finding->explanation, "MPI may %s the buffer at any moment until %s, so %s.",
           mpi_writes ? "fill" : "read", loan->until,
           !stores      ? "the new data may not be there yet"
           : mpi_writes ? "either value may be lost"
                        : "it may take the old or the new data");
    APPEND(finding->advice, "Complete the call before you %s.",
           stores ? "write to the buffer, or give each pending call a buffer of its own"
                  : "read the buffer");
    return finding;
}

static struct loan *loan_at(uintptr_t start, size_t bytes, bool stores, bool *mpi_writes)
{
    struct loan *loan = NULL;
    while ((loan = loan_before(loan)) &&
           !(*mpi_writes = footprint_meets(&loan->writes, start, bytes)) &&
           !(stores && footprint_meets(&loan->reads, start, bytes)))
        continue;
    return loan && !loan->is_reported ? loan : NULL;
}

static COLD void look_for_loan(uintptr_t start, size_t bytes, bool stores, call_site site)
{
    bool mpi_writes;
    if (!loans_lock())
        return;
    bool is_lent = loan_at(start, bytes, stores, &mpi_writes);
    loans_unlock();
    if (!is_lent)
        return;
    /* Another variable may have the place of one whose function has returned. */
    loans_check_scopes(site);
    loans_lock();
    struct loan *loan = loan_at(start, bytes, stores, &mpi_writes);
    struct finding *finding = loan ? describe_touch(loan, start, stores, mpi_writes, site) : NULL;
    if (loan)
        loan->is_reported = true;
    loans_unlock();
    if (finding)
        finding_raise(finding);
}

static bool may_be_lent(uintptr_t start, uintptr_t end, int side)
{
    const struct page_marks *page = marks_of_page(start);
    if (page->has_words[side])
        for (uintptr_t word = start - start % SHADOW_WORD; word < end; word += SHADOW_WORD)
            if (marks_of_word(word)[side])
                return true;
    return page->loans[side];
}

/* Inside an MPI call, it is the library or a callback such as an operator that touches them. */
static __attribute__((noinline)) void observe_closely(uintptr_t start, size_t bytes, int how,
                                                      call_site site)
{
    if (this_thread.call)
        return;
    if (how & TOUCH_POLL)
        history_note_poll();
    bool is_lent = false;
    for (uintptr_t from = start, to; from < start + bytes; from = to) {
        to = MIN(start + bytes, (from | (SHADOW_PAGE - 1)) + 1);
        is_lent = is_lent || may_be_lent(from, to, how & TOUCH_STORE);
        if (marks_of_page(from)->windows)
            history_add(from, to, how, site);
    }
    if (is_lent)
        look_for_loan(start, bytes, how & TOUCH_STORE, site);
}

/* Nearly every load and store of a number is settled here. */
static void observe(const void *address, size_t bytes, int how, const void *return_address)
{
    uintptr_t start = (uintptr_t)address;
    const struct page_marks *page = marks_of_page(start);
    int side = how & TOUCH_STORE;
    if (UNLIKELY(how & TOUCH_POLL || bytes - 1 >= 8 || start % 8 + bytes > 8 || page->loans[side] ||
                 (page->has_words[side] &&
                  marks_of_word(start)[side] | marks_of_word(start + bytes - 1)[side])))
        observe_closely(start, bytes, how, (uintptr_t)return_address);
    else if (page->windows && !this_thread.call)
        history_add(start, start + bytes, how, (uintptr_t)return_address);
}

EXPORT touch_observer *const volatile *chalk_attach_hooks(void)
{
    shadow_start(observe);
    return &shadow_observer;
}
