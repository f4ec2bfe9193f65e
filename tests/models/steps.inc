/* A model marks the steps that its correctness rests on. check.sh removes each in turn, by naming
 * it in $WITHOUT, and the model must then fail. */
/* spin refuses what looks like a call in a c_expr, hence the parentheses. */
#define removed(name) c_expr { !(strcmp)((getenv)("WITHOUT"), name) }
#define STEP(name, statement) if :: removed(name) :: else -> statement fi
/* Work on data that nobody else may touch, then the release store that hands the data over. Without
 * the release, or the acquire that pairs with it, the store may be seen first. */
#define RELEASE(name, work, store) \
    if :: removed(name) -> store; work :: atomic { !removed(name) -> work; store } fi
