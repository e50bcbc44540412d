class _P(dict):
    def __call__(self,k,d): return self.get(k,d)
P=_P()
