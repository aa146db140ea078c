#include "qcd/io/checksum.h"

#include "runtime/core/context.h"

#include <string.h>
#include <zlib.h>

static uint32_t rotated(uint32_t word, int64_t number, int period)
{
    const int bits = (int)(number % period);
    return word << bits | word >> (32 - bits) % 32;
}

/* The sum of the 32-bit words, a double being two. */
static void add_words(lf_partial_checksum *partial, const uint32_t *words, size_t count)
{
    const bool is_swapped = lf_encoding_is_swapped(&partial->section->encoding);
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += is_swapped ? __builtin_bswap32(words[i]) : words[i];
    partial->words[0] += sum;
}

static void fold_words(lf_partial_checksum *partial, int64_t first, const uint32_t *words, size_t count)
{
    for (size_t lane = (size_t)(first % LF_SUM_LANES), length; count; lane = 0) {
        length = count < LF_SUM_LANES - lane ? count : LF_SUM_LANES - lane;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            partial->lanes[lane + i] ^= words[i];
        words += length;
        count -= length;
    }
}

static void fold_sites(lf_partial_checksum *partial, int64_t first, const unsigned char *bytes,
                       size_t site_bytes, int sites)
{
    uint32_t a = 0, b = 0, c = 0, d = 0;
#pragma omp parallel for reduction(^ : a, b, c, d) num_threads(partial->context->device.host_threads) if (sites > 1024)
    for (int i = 0; i < sites; i++) {
        const uint32_t crc = (uint32_t)crc32_z(0, bytes + (size_t)i * site_bytes, site_bytes);
        a ^= rotated(crc, first + i, 29);
        b ^= rotated(crc, first + i, 31);
        c ^= rotated(crc, partial->sites_before + first + i, 29);
        d ^= rotated(crc, partial->sites_before + first + i, 31);
    }
    partial->words[0] ^= a;
    partial->words[1] ^= b;
    partial->whole_lattice_words[0] ^= c;
    partial->whole_lattice_words[1] ^= d;
}

void lf_checksum_add(lf_partial_checksum *partial, const lf_file_part *part)
{
    const lf_checksum_kind kind = partial->section->checksum.kind;
    const int site_bytes = (int)lf_encoding_site_bytes(&partial->section->encoding);
    const uint32_t *words = part->bytes;
    for (int i = 0; i < part->spans; i++) {
        const int64_t start = part->offsets[i] - partial->section->offset;
        const size_t count = (size_t)part->lengths[i] / sizeof *words;
        if (kind == LF_NERSC_SUM)
            add_words(partial, words, count);
        else if (kind == LF_MILC_SUMS)
            fold_words(partial, start / (int64_t)sizeof *words, words, count);
        else if (kind == LF_SCIDAC_SUMS)
            fold_sites(partial, start / site_bytes, (const unsigned char *)words, (size_t)site_bytes,
                       part->lengths[i] / site_bytes);
        words += count;
    }
}

lf_status lf_checksum_finish(const lf_partial_checksum *partial, lf_checksum *sum)
{
    const lf_checksum_kind kind = partial->section->checksum.kind;
    uint32_t a = partial->words[0], b = partial->words[1];
    for (int i = 0; kind == LF_MILC_SUMS && i < LF_SUM_LANES; i++) {
        const uint32_t word = lf_encoding_is_swapped(&partial->section->encoding)
                                  ? __builtin_bswap32(partial->lanes[i])
                                  : partial->lanes[i];
        a ^= rotated(word, i, 29);
        b ^= rotated(word, i, 31);
    }
    const uint32_t *whole = partial->whole_lattice_words;
    lf_reduction totals[] = {{LF_REDUCE_SUM, .digit = {a}},
                             {LF_REDUCE_XOR, .top = (uint64_t)a << 32 | b},
                             {LF_REDUCE_XOR, .top = (uint64_t)whole[0] << 32 | whole[1]}};
    LF_TRY(lf_ranks_reduce(&partial->context->ranks, (lf_agreement){"the file's checksum", kind}, totals,
                           LF_COUNT(totals)));
    *sum = kind == LF_NERSC_SUM ? (lf_checksum){kind, .words = {(uint32_t)totals[0].digit[0]}}
                                : (lf_checksum){kind,
                                                {(uint32_t)(totals[1].top >> 32), (uint32_t)totals[1].top},
                                                {(uint32_t)(totals[2].top >> 32), (uint32_t)totals[2].top}};
    return LF_OK;
}

/* The sites of some time slices may be numbered from the first of them, or as on the whole lattice. */
bool lf_checksum_matches(const lf_section *section, const lf_checksum *found)
{
    const uint32_t *stated = section->checksum.words;
    return memcmp(stated, found->words, sizeof found->words) == 0 ||
           (section->first_slice && memcmp(stated, found->whole_lattice_words, sizeof found->words) == 0);
}
