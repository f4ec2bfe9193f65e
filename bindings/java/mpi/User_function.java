package mpi;

/** The mpiJava dialect's function of an Op. */
public abstract class User_function extends UserFunction {
    public abstract void Call(Object invec, int inoffset, Object inoutvec, int inoutoffset,
                              int count, Datatype type);

    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype type) {
        Call(inVec, 0, inOutVec, 0, count, type);
    }
}
