package review

import (
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

const contentPolicy = "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' data: blob:; " +
	"object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

type role string

const (
	roleControl role = "control"
	roleWatch   role = "watch"
)

type roleKey struct{}

func roleOf(r *http.Request) role {
	given, _ := r.Context().Value(roleKey{}).(role)
	return given
}

// mayControl reports whether a request that a Server let in may change things.
func mayControl(r *http.Request) bool { return roleOf(r) == roleControl }

// access decides who is let in.
type access struct {
	control, watch string   // the tokens; empty if none is needed
	names          []string // the host names that are ours, in lower case
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// admit sets the headers of every answer, and returns the request with its role.
// If it reports false, it has answered.
func (a *access) admit(w http.ResponseWriter, r *http.Request) (*http.Request, bool) {
	h := w.Header()
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	given, err := a.check(r)
	switch {
	case err != nil && !isAPI(r):
		http.Error(w, "Hotwash: "+err.Error()+".", statusOf(err))
	case err != nil:
		sendError(w, err)
	case a.control != "" && r.Method == http.MethodGet && !isAPI(r) && r.URL.Query().Has("token"):
		remember(w, r)
	default:
		return r.WithContext(context.WithValue(r.Context(), roleKey{}, given)), true
	}
	return nil, false
}

func (a *access) check(r *http.Request) (role, error) {
	if host, _ := splitHost(r.Host); !a.isOurs(host) {
		return "", refuse(http.StatusForbidden, "this server does not go by the name %.100q: use its address, or start it with --host NAME", host)
	}
	if fromAnotherSite(r) {
		return "", refuse(http.StatusForbidden, "another site's page may not use this server")
	}
	if a.control == "" {
		return roleControl, nil
	}
	token := []byte(tokenOf(r))
	switch {
	case subtle.ConstantTimeCompare(token, []byte(a.control)) == 1:
		return roleControl, nil
	case subtle.ConstantTimeCompare(token, []byte(a.watch)) == 1:
		return roleWatch, nil
	}
	return "", refuse(http.StatusUnauthorized, "this needs a token: open the link that the server printed when it last started")
}

// isOurs stops DNS rebinding, in which a stranger's name is made to lead here.
// That needs a name, so any address will do where a token is asked for too.
func (a *access) isOurs(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return a.control != "" || addr.IsLoopback()
	}
	return slices.Contains(a.names, strings.ToLower(strings.TrimSuffix(host, ".")))
}

// fromAnotherSite lets another site link to the page, and do no more.
func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		u, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(u.Host, r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && (isAPI(r) || r.Method != http.MethodGet)
}

func splitHost(hostPort string) (host, port string) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return strings.Trim(hostPort, "[]"), ""
	}
	return host, port
}

// cookieName has the port in it, because the servers of one machine share their cookies.
func cookieName(r *http.Request) string {
	_, port := splitHost(r.Host)
	return "hotwash" + port
}

func tokenOf(r *http.Request) string {
	if q := r.URL.Query(); q.Has("token") {
		return q.Get("token")
	}
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		return cookie.Value
	}
	return ""
}

// remember moves a link's token into a cookie, and so off the projector. The
// cookie is not Strict, or a link in web mail would not work.
func remember(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: q.Get("token"), Path: "/",
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
	q.Del("token")
	to := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: q.Encode()}
	http.Redirect(w, r, to.String(), http.StatusSeeOther)
}
