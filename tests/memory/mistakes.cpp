// Mistakes with memory in C++, each with its correct twin. cases.py says how a case is written.
#include <array>
#include <complex>
#include <memory>
#include <mpi.h>
#include <string>
#include <vector>

#define WORLD MPI_COMM_WORLD
#define APART __attribute__((noinline))

static bool wrong;
static int ten = 10;

// case short_vector: 122
// needs 44 bytes for 11 x MPI_INT, but
// allocated at {made}
static APART void short_vector()
{
    std::vector<int> values(ten); // made
    MPI_Bcast(values.data(), ten + wrong, MPI_INT, 0, WORLD);
}

// case only_reserved: 0
// O0 buffer reaches past the size() of the vector 'values'
// O0 Its elements take 8 bytes, and the call's data reaches to byte 40
static APART void only_reserved()
{
    std::vector<int> values;
    values.reserve(ten + 5);
    values.resize(wrong ? 2 : ten);
    MPI_Bcast(values.data(), ten, MPI_INT, 0, WORLD);
}

// case string_as_bytes: 122
// is taken as MPI_BYTE, but 'word.text
static APART void string_as_bytes()
{
    struct {
        std::string text;
        int count;
    } word = {"short", ten};
    if (wrong)
        MPI_Bcast(&word, sizeof word, MPI_BYTE, 0, WORLD);
    MPI_Bcast(&word.text[0], 5, MPI_BYTE, 0, WORLD);
    MPI_Bcast(&word.count, sizeof word.count, MPI_BYTE, 0, WORLD);
}

// case row_of_vectors: 122
// each element of 'rows' is a std::vector
// Pass the data() of one of them
static APART void row_of_vectors()
{
    std::vector<std::vector<int>> rows(3, std::vector<int>(ten));
    MPI_Bcast(wrong ? (void *)&rows[0] : rows[0].data(), 4, MPI_INT, 0, WORLD);
    MPI_Barrier(rows[0][0] ? MPI_COMM_SELF : WORLD);
}

// case late_displacement: 122
// recvbuf needs 44 bytes for its counts and displacements, but 'all' has only 40
// which start at 0
static APART void late_displacement()
{
    int mine[10] = {0}, all[10], start = wrong;
    MPI_Gatherv(mine, ten, MPI_INT, all, &ten, &start, MPI_INT, 0, MPI_COMM_SELF);
}

// case short_new: 122
// but 'values' has only 80
// allocated at {made}
static APART void short_new()
{
    double *values = new double[ten](); // made
    MPI_Bcast(values, ten + wrong, MPI_DOUBLE, 0, WORLD);
    delete[] values;
}

// case address_of_vector: 122
// 'values' is a std::vector
// pass its data()
static APART void address_of_vector()
{
    std::vector<int> values(ten);
    MPI_Bcast(wrong ? (void *)&values : values.data(), 4, MPI_INT, 0, WORLD);
}

// case address_of_string: 122
// 'text' is a std::string
static APART void address_of_string()
{
    std::string text = "hello";
    MPI_Bcast(wrong ? (void *)&text : &text[0], 5, MPI_CHAR, 0, WORLD);
}

// case nested_vectors: 122
// O0 but 'rows[0]' has only 40
// O0 Rows that are allocated one by one
// has only 40
static APART void nested_vectors()
{
    std::vector<std::vector<int>> rows(ten, std::vector<int>(ten));
    MPI_Bcast(&rows[0][0], wrong ? ten * ten : ten, MPI_INT, 0, WORLD);
}

class Field
{
    std::vector<float> cells = std::vector<float>(10);

  public:
    APART void share()
    {
        MPI_Bcast(cells.data(), 2, wrong ? MPI_DOUBLE : MPI_FLOAT, 0, WORLD);
    }
};

// case member_vector: 122
// is taken as MPI_DOUBLE, but
// cells' holds float
static APART void member_vector()
{
    Field field;
    field.share();
}

// case vector_grows: 122
// frees at {freed} the buffer of a pending MPI_Ibcast
static APART void vector_grows()
{
    std::vector<int> values(ten);
    MPI_Request request;
    MPI_Ibcast(values.data(), ten, MPI_INT, 0, WORLD, &request);
    if (wrong)
        values.push_back(1); // freed
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

template <class T> static T sum_of(const T &value, MPI_Datatype type)
{
    T sum;
    MPI_Allreduce(&value, &sum, 1, type, MPI_SUM, WORLD);
    return sum;
}

struct Shape {
    virtual ~Shape() = default;
    int id = 0;
};

struct Box : Shape {
    float sides[3] = {};
};

static APART void legal()
{
    std::vector<std::complex<double>> waves(ten);
    MPI_Bcast(waves.data(), ten, MPI_CXX_DOUBLE_COMPLEX, 0, WORLD);
    MPI_Bcast(waves.data(), 2 * ten, MPI_DOUBLE, 0, WORLD);
    std::vector<std::array<double, 3>> points(ten);
    MPI_Bcast(points.data(), 3 * ten, MPI_DOUBLE, 0, WORLD);
    std::pair<double, int> best{};
    MPI_Bcast(&best, 1, MPI_DOUBLE_INT, 0, WORLD);
    std::unique_ptr<Shape> shape(new Box);
    MPI_Bcast(static_cast<Box &>(*shape).sides, 3, MPI_FLOAT, 0, WORLD);
    auto shared = std::make_shared<double>(1);
    MPI_Bcast(shared.get(), 1, MPI_DOUBLE, 0, WORLD);
    sum_of(ten * 2.0, MPI_DOUBLE);
    sum_of(ten + 1, MPI_INT);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    std::string chosen = argv[1];
    wrong = chosen != "all";
#define RUN(name) (!wrong || chosen == #name ? name() : void())
    RUN(string_as_bytes), RUN(row_of_vectors), RUN(late_displacement), RUN(only_reserved);
    RUN(short_vector), RUN(short_new), RUN(address_of_vector), RUN(address_of_string);
    RUN(nested_vectors), RUN(member_vector), RUN(vector_grows), RUN(legal);
    MPI_Finalize();
}
