#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <stdlib.h>

// What the libraries have complained of.
enum { ODDCAM_ANY_COMPLAINT = 1, ODDCAM_SPOILT_PICTURE = 2 };

void oddcam_start(void);
int oddcam_take_complaints(void);
const int32_t *oddcam_display_matrix(const AVStream *stream);
int32_t *oddcam_new_display_matrix(AVStream *stream);

// An axis says how each of length outputs is averaged from taps inputs, from first[i] on.
// Each output's weights add up to 256. Along x they come in fours, each four reversed.
typedef struct {
  int length, taps;
  int32_t *first;
  uint16_t *weights;
} oddcam_axis;

void oddcam_shrink(uint8_t *dst, const uint8_t *src, int stride, int width, oddcam_axis x, oddcam_axis y, uint16_t *means,
                   const uint8_t *levels);
