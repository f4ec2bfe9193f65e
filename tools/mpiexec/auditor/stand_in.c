/* The auditor of 32-bit programs. It does nothing, but their loader complains if there is none. */

unsigned la_version(unsigned version);

unsigned la_version(unsigned version)
{
    (void)version;
    return 1;
}
