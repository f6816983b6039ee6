package project

import "context"

// Status returns how each app stands in each cluster. It reads no source. An app that is unwell or not deployed is no error.
// One that cannot be read is, and the other statuses come with it. The apps that have left the project are reported as warnings.
func (p *Project) Status(ctx context.Context, options StatusOptions) ([]AppStatus, error) {
	r := p.newRun("", options.Options)
	r.each.Patience = options.Each.Patience
	if err := r.err(ctx); err != nil {
		return nil, err
	}
	// A cluster that does not answer has no steps, and hides no other.
	r.check(ctx)
	var asked []*step
	for _, t := range r.targets() {
		asked = append(asked, t.chosenSteps()...)
	}
	together(asked, func(s *step) {
		each := options.Each
		each.App = s.Name
		each.Namespace = s.Namespace
		each.Patience = s.patience(each.Patience)
		each.OnEvent = r.reporter(s.place)
		s.status, s.err = s.client.Status(ctx, each)
	})
	statuses := make([]AppStatus, len(asked))
	for i, s := range asked {
		statuses[i] = AppStatus{Place: s.place, Status: s.status}
		if isNoApp(s.err) {
			statuses[i].Message = "not deployed"
			s.err = nil
		} else if s.err != nil {
			statuses[i].Message = s.err.Error()
		}
	}
	return statuses, r.err(ctx)
}
