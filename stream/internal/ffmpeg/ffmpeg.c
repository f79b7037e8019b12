//go:build cgo && !noopencv

#include "ffmpeg.h"

#include <stdatomic.h>
#include <string.h>

static atomic_int complaints;

// Most decoders flag a frame that they have had to patch up. H.265's only logs it, in one of
// these ways.
static const char *const spoilt[] = {"Could not find ref", "cu_qp_delta", "CABAC", "frame RPS", "First slice in a frame missing"};

static void note(void *context, int level, const char *format, va_list arguments) {
  if (level > AV_LOG_ERROR) {
    return;
  }
  complaints |= ODDCAM_ANY_COMPLAINT;
  for (size_t i = 0; i < FF_ARRAY_ELEMS(spoilt); i++) {
    if (strstr(format, spoilt[i])) {
      complaints |= ODDCAM_SPOILT_PICTURE;
    }
  }
}

void oddcam_start(void) {
  av_log_set_callback(note);
  avformat_network_init();
}

int oddcam_take_complaints(void) { return atomic_exchange(&complaints, 0); }

// FFmpeg 6.1 moved a stream's side data.
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
const int32_t *oddcam_display_matrix(const AVStream *stream) {
  const AVCodecParameters *p = stream->codecpar;
  const AVPacketSideData *side = av_packet_side_data_get(p->coded_side_data, p->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return side ? (const int32_t *)side->data : NULL;
}

int32_t *oddcam_new_display_matrix(AVStream *stream) {
  AVCodecParameters *p = stream->codecpar;
  AVPacketSideData *side = av_packet_side_data_new(&p->coded_side_data, &p->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof(int32_t), 0);
  return side ? (int32_t *)side->data : NULL;
}
#else
const int32_t *oddcam_display_matrix(const AVStream *stream) {
  return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
}

int32_t *oddcam_new_display_matrix(AVStream *stream) {
  return (int32_t *)av_stream_new_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof(int32_t));
}
#endif

// shrink_row is inlined with a constant count of words, so that its inner loop is unrolled.
// One multiplication sums four pixels by their weights: in the product's top 16 bits, which
// no lower sum is large enough to carry into.
static inline __attribute__((always_inline)) void shrink_row(uint8_t *restrict dst, const uint16_t *restrict means, oddcam_axis x, int words,
                                                             const uint8_t *restrict levels) {
  for (int i = 0; i < x.length; i++) {
    uint64_t sum = 0;
    for (int w = 0; w < words; w++) {
      uint64_t pixels, weights;
      memcpy(&pixels, means + x.first[i] + 4 * w, sizeof pixels);
      memcpy(&weights, x.weights + 4 * (i * words + w), sizeof weights);
      sum += pixels * weights;
    }
    dst[i] = levels[sum >> 52];
  }
}

// oddcam_shrink averages areas of a plane. Rows are averaged first, since the compiler can
// vectorise that, and it leaves fewer pixels. Levels maps 16 times a mean to a pixel.
void oddcam_shrink(uint8_t *dst, const uint8_t *src, int stride, int width, oddcam_axis x, oddcam_axis y, uint16_t *restrict means,
                   const uint8_t *levels) {
  for (int row = 0; row < y.length; row++, dst += x.length) {
    const uint8_t *restrict line = src + (ptrdiff_t)y.first[row] * stride;
    if (x.length == width && y.taps == 1) { // it keeps its size
      for (int i = 0; i < width; i++) {
        dst[i] = levels[16 * line[i]];
      }
      continue;
    }
    const uint16_t *weights = y.weights + row * y.taps;
    for (int i = 0; i < width; i++) {
      means[i] = line[i] * weights[0] + 128;
    }
    for (int t = 1; t < y.taps; t++) {
      const uint16_t weight = weights[t];
      line += stride;
      for (int i = 0; weight && i < width; i++) {
        means[i] += line[i] * weight;
      }
    }
    for (int i = 0; i < width; i++) {
      means[i] >>= 8;
    }
    switch (x.taps / 4) {
      case 1: shrink_row(dst, means, x, 1, levels); break;
      case 2: shrink_row(dst, means, x, 2, levels); break;
      default: shrink_row(dst, means, x, x.taps / 4, levels);
    }
  }
}
