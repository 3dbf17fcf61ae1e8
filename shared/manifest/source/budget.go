package source

import (
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func (l *loader) checkBudget(e entry) {
	at, budget := e.at.in("budget"), e.Budget
	switch {
	case budget.Calls == 0 && len(budget.Sum) == 0:
		l.fault(at, "must have calls, sum or both")
	case budget.Calls > manifest.MaxBudgetCalls:
		l.fault(at.in("calls"), "must be at most %d", manifest.MaxBudgetCalls)
	case len(budget.Sum) > manifest.MaxBudgetSums:
		l.fault(at.in("sum"), "may name at most %d arguments", manifest.MaxBudgetSums)
	}
	if budget.Seconds == 0 || budget.Seconds > manifest.MaxBudgetSeconds {
		l.fault(at.in("seconds"), "must be given, and be at most %d, which is 31 days", manifest.MaxBudgetSeconds)
	}
	for _, name := range sortedKeys(budget.Sum) {
		argument, _, _ := strings.Cut(name, ".")
		l.checkArgumentNames(at.in("sum", name), []string{argument}, e.args)
		if most := budget.Sum[name]; most.Kind() != '0' || manifest.Amount(string(most)) == nil {
			l.fault(at.in("sum", name), "must be a number, 0 or more")
		}
	}
}
