// What only the checks call. It is compiled after the student's file, so names start with "case_".

__global__ void case_store_xor(int a, int b, int *result) {
    *result = a ^ b;
}
