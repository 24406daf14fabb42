import numpy as np
from scipy.stats import rankdata
from numpy.polynomial.legendre import legvander
from score.estimators.score_gp.flex.regression_score import z_score, RegressionScore
from score.estimators.score_gp.flex.features import rank_features, Columns
LOG = {}
def poly(x,k=4):
    u=2*(rankdata(x)-.5)/len(x)-1
    L=legvander(u,k); Q,R=np.linalg.qr(L); return (Q*(abs(R.diagonal())>1e-6))[:,1:]*np.sqrt(len(x))
def dep(E,x,k=4):
    return ((poly(E,k).T@poly(x,k))**2).sum()/len(x)
def settled_edges(search, R, odds, came_from):
    import os
    if not os.environ.get("TAG"): return search.graph() & (odds > 3)
    A = search.graph(); rows=[]; X=R.columns.inputs(); M=search.models; T=R.temper
    for i,j in np.argwhere(A).tolist():
        ci,cj=M[i],M[j]; sj=search.changed(cj,i); bi=search.changed(ci,j)
        f=dict(i=came_from[i],j=came_from[j],n=len(X),odds=odds[i,j],gain=cj.evidence-sj.evidence,ki=len(ci.parents),kj=len(cj.parents),rev=search.reversible(A,i,j),T=T,li=R.columns.levels[i],lj=R.columns.levels[j])
        def cmp(tag,fw,bw,extra=0):
            f[tag]=T*(sum(x.evidence for x in fw)-sum(x.evidence for x in bw))
            v=T*(sum(x.variants for x in fw)-sum(x.variants for x in bw))
            for a in (0,1):
                for b in (0,1): f[f'{tag}{a}{b}']=v[a,b]
            dl=(sum(x.log_p for x in fw)-sum(x.log_p for x in bw)).astype(float); f[tag+'sd']=dl.std()*np.sqrt(len(dl)*T)
        cmp('m',[ci.fit,cj.fit],[bi.fit,sj.fit])
        r=lambda v,P:R.regression(v,tuple(sorted(P)))
        cmp('r',[r(i,ci.parents),r(j,cj.parents)],[r(i,bi.parents),r(j,sj.parents)])
        U=set(ci.parents)|set(sj.parents)
        cmp('c',[r(i,U),r(j,U|{i})],[r(i,U|{j}),r(j,U)])
        f['misf']=T*dep(cj.fit.E[:,0],X[:,i]); f['misb']=T*dep(bi.fit.E[:,0],X[:,j])
        f['misf8']=T*dep(cj.fit.E[:,0],X[:,i],8); f['misb8']=T*dep(bi.fit.E[:,0],X[:,j],8)
        f['rough']=getattr(cj,'used',False); f['warp']=cj.fit.target!=j
        if len(A)>2:
            P=RegressionScore(Columns(np.column_stack([ci.fit.E[:,0],sj.fit.E[:,0],X[:,i]]).astype(float),np.zeros(3,bool))); P.penalties[:]=0
            g=lambda a,b:T*(P.regression(a,(b,)).evidence-P.regression(a,()).evidence)
            f['s_f'],f['s_b'],f['s_v']=g(1,0),g(0,1),g(1,2); f['toll']=R.penalties[i,j]*T
            f['ri']=np.corrcoef(ci.fit.E[:,0],X[:,i])[0,1]
        rows.append(f)
    LOG['edges']=rows
    LOG['E']=np.column_stack([m.fit.E[:,0] for m in M])[:,np.argsort(came_from)]
    return A & (odds > 3)
