package widgets

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"respool/static"
)

func TestStylesStaySmall(t *testing.T) {
	request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", "gzip")
	static.Serve(reply, request, "css/widgets.css")
	if size := reply.Body.Len(); reply.Code != http.StatusOK || size > 2000 {
		t.Errorf("status %d, and %d bytes compressed", reply.Code, size)
	}
}
