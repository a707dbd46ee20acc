// A module of its own, so that only the cases about it allocate managed memory.
extern "C" {
__managed__ __align__(16) unsigned char managed_bytes[4096];
}
