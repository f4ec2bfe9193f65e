/* Unwinds the stack, and evaluates DWARF's expressions. Whatever is rare in them is unknown. */
#include "instruments/memory/frames.h"

#include "src/shm/memcheck.h"

#include <pthread.h>
#include <unwind.h>

/* By DWARF's numbers. */
#if defined __x86_64__
#define STACK_POINTER 7
#define PRESERVED (1u << 3 | 1u << 6 | 0xfu << 12)
#elif defined __aarch64__
#define STACK_POINTER 31
#define PRESERVED (0x7ffu << 19)
#else
#define STACK_POINTER (-1)
#define PRESERVED 0u
#endif

/* The unwinder gives the stack pointer that a function had at its call: the end of the last. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct call_frames *frames = argument;
    uintptr_t address = _Unwind_GetIP(context), start = _Unwind_GetCFA(context);
    if (frames->count == 0 && address != frames->site)
        return _URC_NO_REASON;
    if (frames->count > 0)
        frames->frames[frames->count - 1].end = start;
    if (frames->count == LENGTH(frames->frames)) {
        frames->is_whole = false;
        return _URC_END_OF_STACK;
    }
    struct stack_frame *frame = &frames->frames[frames->count++];
    frame->return_address = address;
    frame->start = frame->end = start;
    for (int number = 0; number < (int)LENGTH(frame->registers); number++)
        if (PRESERVED >> number & 1)
            frame->registers[number] = _Unwind_GetGR(context, number);
    memcheck_show(frame->registers, sizeof frame->registers);
    return _URC_NO_REASON;
}

int frames_take(struct call_frames *frames)
{
    if (frames->count < 0) {
        frames->count = 0;
        frames->is_whole = true;
        if (frames->site)
            _Unwind_Backtrace(add_frame, frames);
    }
    return frames->count;
}

bool stack_is_own(uintptr_t address)
{
    static _Thread_local void *bottom;
    static _Thread_local size_t bytes;
    pthread_attr_t attributes;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return address - (uintptr_t)bottom < bytes;
}

bool is_on_own_stack(uintptr_t address)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < address && stack_is_own(address) && stack_is_own(here);
}

__attribute__((noinline, no_sanitize("address", "thread", "undefined"))) uintptr_t
peek_word(uintptr_t address)
{
    uintptr_t word = *(const volatile uintptr_t *)address;
    memcheck_show(&word, sizeof word);
    return word;
}

/* ---- Expressions ---- */

static bool read_register(const struct surroundings *around, Dwarf_Word number, uintptr_t *value)
{
    if (around->frame && number == (Dwarf_Word)STACK_POINTER && around->pushed >= 0)
        *value = around->frame->start + (uintptr_t)around->pushed;
    else if (around->frame && number < 32 && PRESERVED >> number & 1)
        *value = around->frame->registers[number];
    else
        return false;
    return true;
}

/* For an operation that takes nothing from the stack. */
static bool operand_of(Dwarf_Attribute *attribute, const Dwarf_Op *op,
                       const struct surroundings *around, uintptr_t *value)
{
    Dwarf_Attribute indexed;
    Dwarf_Addr address = op->number;
    if (op->atom == DW_OP_addrx && (dw.dwarf_getlocation_attr(attribute, op, &indexed) != 0 ||
                                    dw.dwarf_formaddr(&indexed, &address) != 0))
        return false;
    if (op->atom == DW_OP_addr || op->atom == DW_OP_addrx) {
        *value = address + around->bias;
        return address; /* 0 if the linker has dropped the variable */
    }
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        *value = op->atom - DW_OP_lit0;
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        *value = op->number;
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        if (!read_register(around, op->atom - DW_OP_breg0, value))
            return false;
        *value += op->number;
    } else if (op->atom == DW_OP_call_frame_cfa && around->frame) {
        *value = around->frame->end;
    } else if (op->atom == DW_OP_fbreg && around->function) {
        struct location base =
            locate(around->function, DW_AT_frame_base,
                   &(struct surroundings){around->bias, around->frame, NULL, around->pushed});
        *value = base.word + op->number;
        return base.kind != LOCATION_UNKNOWN;
    } else {
        return false;
    }
    return true;
}

static bool combine(int operation, uintptr_t *left, uintptr_t right)
{
    if (operation == DW_OP_plus)
        *left += right;
    else if (operation == DW_OP_minus)
        *left -= right;
    else if (operation == DW_OP_mul)
        *left *= right;
    else if (operation == DW_OP_and)
        *left &= right;
    else if (operation == DW_OP_shl && right < 64)
        *left <<= right;
    else if (operation == DW_OP_shra && right < 64)
        *left = (uintptr_t)((intptr_t)*left >> right);
    else
        return false;
    return true;
}

struct location locate(Dwarf_Die *entry, unsigned name, const struct surroundings *around)
{
    static const struct location unknown = {LOCATION_UNKNOWN, 0};
    struct location result = {.kind = LOCATION_MEMORY};
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count, depth = 0;
    Dwarf_Addr code = around->frame ? around->frame->return_address - 1 - around->bias : 0;
    if (!dw.dwarf_attr(entry, name, &attribute) ||
        dw.dwarf_getlocation_addr(&attribute, code, &ops, &count, 1) != 1)
        return unknown;

    uintptr_t stack[8];
    for (const Dwarf_Op *op = ops; op < ops + count && depth < LENGTH(stack); op++) {
        if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31) {
            if (!read_register(around, op->atom - DW_OP_reg0, &stack[depth++]))
                return unknown;
            result.kind = LOCATION_VALUE;
        } else if (operand_of(&attribute, op, around, &stack[depth])) {
            depth++;
        } else if (depth > 0 && op->atom == DW_OP_piece) {
            /* Of a variable in pieces, such as a vector, the first word is all that we have. */
            if (op->number != sizeof(uintptr_t) ||
                (result.kind == LOCATION_MEMORY && !is_on_own_stack(stack[depth - 1])))
                return unknown;
            if (result.kind == LOCATION_MEMORY)
                stack[depth - 1] = peek_word(stack[depth - 1]);
            result.kind = LOCATION_VALUE;
            break;
        } else if (depth > 0 && op->atom == DW_OP_stack_value) {
            result.kind = LOCATION_VALUE;
        } else if (depth > 0 && op->atom == DW_OP_plus_uconst) {
            stack[depth - 1] += op->number;
        } else if (depth > 0 && op->atom == DW_OP_deref && is_on_own_stack(stack[depth - 1])) {
            stack[depth - 1] = peek_word(stack[depth - 1]);
        } else if (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1])) {
            depth--;
        } else {
            return unknown;
        }
    }
    if (depth != 1)
        return unknown;
    result.word = stack[0];
    return result;
}
