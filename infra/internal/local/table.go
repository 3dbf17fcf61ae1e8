package local

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/function/env"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
	"github.com/tapgate-dev/tapgate/shared/store/dynamo"
)

func (s *Server) openTable(ctx context.Context) (store.Scanner, error) {
	if s.config.DynamoDB != "" {
		client := awsclient.DynamoDB(awsclient.Local(s.config.DynamoDB))
		if err := dynamo.CreateTable(ctx, client, s.keys.Table); err != nil {
			return nil, fmt.Errorf("creating the table at %s: %w", s.config.DynamoDB, err)
		}
		return dynamo.New(client, s.keys.Table), nil
	}
	embedded, err := bolt.Open(s.Path("tapgate.db"))
	if err != nil {
		return nil, err
	}
	s.OnClose(embedded.Close)
	return embedded, nil
}

// functionEnv is what a function binary needs to run against the same table.
func (s *Server) functionEnv(settings env.Settings) map[string]string {
	if s.config.DynamoDB == "" {
		return nil
	}
	variables := settings.Variables()
	maps.Copy(variables, awsclient.LocalVariables(s.config.DynamoDB))
	return variables
}

// expireInBackground stands in for the table's time to live and the bucket's
// lifecycle rule. It keeps real time, so that moving the clock deletes nothing.
func (s *Server) expireInBackground(ctx context.Context, t store.Scanner) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var loop sync.WaitGroup
	s.OnClose(func() error { stop(); loop.Wait(); return nil })
	loop.Go(func() {
		for hourly := time.Tick(time.Hour); ; {
			if err := s.expire(ctx, t); err != nil && ctx.Err() == nil {
				s.Service.Log.Fault("expire", err)
			}
			select {
			case <-hourly:
			case <-ctx.Done():
				return
			}
		}
	})
}

func (s *Server) expire(ctx context.Context, t store.Scanner) error {
	now := time.Now()
	if embedded, ok := t.(*bolt.Store); ok {
		if _, err := embedded.DeleteExpired(ctx, now); err != nil {
			return err
		}
	}
	return s.files.DeleteExpiring(ctx, now.Add(-s.Service.Settings.Retention).AddDate(0, 0, -blob.ExpiringGraceDays))
}
