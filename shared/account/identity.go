package account

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// An identity tells one of a user's accounts at a provider from another, so that an undo
// goes only to the account that acted. OAuth itself does not say whose a token is. Where
// the provider does, the identity is a digest of that. Otherwise it is the sign-in's own.
const (
	namedByProvider = "p"
	ownToSignIn     = "s"
)

// identify names the account that tokens were issued for. claimed is the identity that the user
// was asked to sign in as, if any. It is trusted only if the provider never named that account.
func identify(issued *oauth2.Token, claimed string) string {
	if strings.HasPrefix(claimed, ownToSignIn) {
		return claimed
	}
	if subject := subjectOf(issued); len(subject) > 0 {
		return namedByProvider + store.Digest(subject...)
	}
	return ownToSignIn + rand.Text()[:12]
}

func subjectOf(issued *oauth2.Token) (subject []string) {
	// It came straight from the token endpoint, so its signature adds nothing (OpenID Connect Core, 3.1.3.7).
	var claims jwt.RegisteredClaims
	idToken, _ := issued.Extra("id_token").(string)
	if _, _, err := jwt.NewParser().ParseUnverified(idToken, &claims); err == nil && claims.Subject != "" {
		return []string{claims.Issuer, claims.Subject}
	}
	for _, path := range [][]string{
		{"authed_user", "id"}, {"team", "id"}, // Slack
		{"owner", "user", "id"}, {"workspace_id"}, // Notion
		{"account_id"}, {"user_id"}, {"stripe_user_id"},
	} {
		if value := jsonval.Get(jsonval.Of(issued.Extra(path[0])), path[1:]...); !jsonval.Absent(value) && jsonval.Text(value) != "" {
			subject = append(subject, path[0], jsonval.Text(value))
		}
	}
	return subject
}

// identityOf goes by the time of connecting for an account that was stored with no identity.
func identityOf(item store.Item) string {
	return cmp.Or(identity.Of(item), ownToSignIn+strconv.FormatInt(connectedAtMS.Of(item), 36))
}
