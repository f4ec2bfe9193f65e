// Touches a receive's buffer too early, in the way that the argument names. "none" is correct.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

struct Shape {
    virtual ~Shape()
    {
    }
};

struct Record {
    int items[10];
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    std::string way = argv[1];
    auto shape = std::make_shared<Shape>();
    std::atomic<long> sum(0);
    std::vector<int> values(10), copy(10), ones(10, 1);
    Record record = {};
    char text[8] = "";
    MPI_Request requests[3];
    MPI_Irecv(values.data(), 10, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    MPI_Irecv(record.items, 10, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    MPI_Irecv(text, 3, MPI_CHAR, 0, 0, MPI_COMM_SELF, &requests[2]);
    if (way == "index")
        sum += values[3]; // index
    if (way == "copy")
        std::copy(values.begin(), values.end(), copy.begin()); // copy
    if (way == "fill")
        std::fill(values.begin(), values.end(), 0); // fill
    if (way == "assign")
        *(Record *)copy.data() = record; // assign
    if (way == "stream")
        std::cout << text; // stream
    if (way == "window") {
        MPI_Win window;
        MPI_Win_create(copy.data(), 40, 4, MPI_INFO_NULL, MPI_COMM_SELF, &window);
        MPI_Win_lock_all(0, window);
        MPI_Put(ones.data(), 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        sum += copy[0]; // window
        MPI_Win_unlock_all(window);
        MPI_Win_free(&window);
    }
    MPI_Send(ones.data(), 10, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Send(copy.data(), 10, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Send("ab", 3, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    std::cout << text << sum + values[3] + record.items[0] << "\n";
    return MPI_Finalize();
}
