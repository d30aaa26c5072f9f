/* A library without a manifest, which pinning.cpp needs. */
int pinned_build(void) { return BUILD; }
